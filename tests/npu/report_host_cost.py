"""benchmarks/host_cost.py on the stand-in. It takes minutes, so pytest runs it only by name."""


def test_host_cost(python_on_stand_in, package_with_binding):
    output = python_on_stand_in(package_with_binding, "benchmarks/host_cost.py")
    print(output)
    assert output.count("us measured on the host") == 20
