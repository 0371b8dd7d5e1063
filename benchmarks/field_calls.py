"""Calls of the kinds that real models make, which the benchmark set does not cover."""

from ascend_scatter._tools.workloads import Workload

FIELD_CALLS = {
    "expert_counts_int64": Workload((8,), (65536,), "int64", "int64", "add", "uniform", 0),
    "few_bins_mean": Workload(
        (8,), (1048576,), "float32", "int64", "mean", "uniform", 0, include_self=False
    ),
    "softmax_peak": Workload(
        (1024,), (1048576,), "float32", "int64", "max", "uniform", 0, include_self=False
    ),
    "last_writer": Workload((8,), (1000000,), "int32", "int32", "none", "uniform", 0),
    "one_hot_bin": Workload((100000,), (1000000,), "float32", "int32", "add", "same", 0),
    "half_in_one_bin": Workload((100000,), (1000000,), "float32", "int64", "add", "half_same", 0),
    "clustered_ids": Workload((100000,), (300000,), "float32", "int64", "add", "clustered", 0),
    "penalty_one_sequence": Workload((1, 151937), (1, 65536), "int64", "int64", "add", "ranked", 1),
    "penalty_batch": Workload((32, 151937), (32, 4096), "int64", "int64", "add", "ranked", 1),
    "top_p_mask": Workload((16, 151936), (16, 151936), "bool", "int64", "none", "distinct", 1),
    "short_axis_mean": Workload((3, 200000), (2, 200000), "float32", "int64", "mean", "uniform", 0),
    "short_axis_int64": Workload((3, 200000), (2, 200000), "int64", "int64", "none", "uniform", 0),
    "index_for_each_element": Workload(
        (20000, 64), (100000, 64), "float32", "int64", "add", "uniform", 0
    ),
    "padded_rows": Workload(
        (32000, 64), (65536,), "bfloat16", "int32", "add", "padded_tail", 0, rows=True
    ),
    "mostly_padding": Workload(
        (32000, 64), (200000,), "bfloat16", "int64", "add", "mostly_padding", 0, rows=True
    ),
    "hub_node": Workload(
        (53750, 128), (242812,), "float32", "int64", "add", "half_same", 0, rows=True
    ),
    "global_sum_pool": Workload(
        (8, 128), (65536,), "float32", "int64", "add", "sorted", 0, rows=True
    ),
    "global_max_pool": Workload(
        (64, 128), (65536,), "float32", "int64", "max", "sorted", 0, rows=True, include_self=False
    ),
    "neighbour_mean": Workload(
        (20000, 64),
        (200000,),
        "float16",
        "int64",
        "mean",
        "ranked",
        0,
        rows=True,
        include_self=False,
    ),
    "atom_forces": Workload(
        (100000, 3), (400000,), "float32", "int64", "add", "uniform", 0, rows=True
    ),
    "edge_list_column": Workload(
        (30000, 128),
        (300000,),
        "bfloat16",
        "int64",
        "add",
        "uniform",
        0,
        rows=True,
        layout="strided_index",
    ),
    "int64_rows": Workload(
        (20000, 64), (200000,), "int64", "int64", "add", "uniform", 0, rows=True
    ),
    "transposed_messages": Workload(
        (20000, 64),
        (200000,),
        "float32",
        "int64",
        "add",
        "uniform",
        0,
        rows=True,
        layout="transposed_updates",
    ),
    "channels_first_pool": Workload(
        (64, 16384),
        (100000,),
        "float32",
        "int64",
        "max",
        "uniform",
        1,
        rows=True,
        include_self=False,
    ),
}
