import pytest
import torch

from ascend_scatter import index_copy_, scatter_elements_v2, tf
from support.stand_in import launch_count


def test_replay_reads_the_tensors_as_they_are_then():
    counts, tokens, ones = torch.zeros(4).npu(), torch.tensor([0, 0, 3]).npu(), torch.ones(3).npu()
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        scatter_elements_v2(counts, tokens, ones, 0, "add")
    assert counts.cpu().tolist() == [0, 0, 0, 0]
    launches = launch_count()
    graph.replay()
    assert counts.cpu().tolist() == [2, 0, 0, 1]
    tokens.copy_(torch.tensor([1, 2, 2]))
    graph.replay()
    assert counts.cpu().tolist() == [2, 1, 2, 1]
    assert launch_count() == launches


def test_a_cache_write_with_padding_slots():
    cache, rows = torch.zeros(2, 2, 64).npu(), torch.ones(3, 64).npu()
    slots, pairs = torch.tensor([2, -1, 0]).npu(), torch.tensor([[0, 1], [1, -1], [0, 1]]).npu()
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        index_copy_(cache.view(4, 64), 0, slots, rows, bad_indices="skip")
        tf.scatter_nd_add(cache, pairs, rows, bad_indices="skip")
    graph.replay()
    assert cache.cpu().sum(-1).tolist() == [[64, 128], [64, 0]]


def test_raising_is_refused_during_capture():
    input, indices = torch.zeros(4).npu(), torch.tensor([0]).npu()
    with torch.npu.graph(torch.npu.NPUGraph()), pytest.raises(ValueError, match="graph capture"):
        scatter_elements_v2(input, indices, 1, bad_indices="raise")
