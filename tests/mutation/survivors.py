"""The mutants that no test catches, and why none of them changes a result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Survivors:
    file: str  # Under op_kernel/.
    fragment: str  # From the first line of the statement. It occurs once in the file.
    names: tuple[str, ...]
    reason: str


SURVIVORS = (
    Survivors(
        "buckets/bucket_keys.h",
        "if (buckets_.stripe_bits != 0)",
        ("buckets_.stripe_bits != 0 true",),
        "With no such bits, these steps add 0.",
    ),
    Survivors(
        "buckets/bucket_loader.h",
        "used < slots_ &&",
        ("slots_ -1",),
        "`used` and `slots_` are both multiples of 8.",
    ),
    Survivors(
        "buckets/bucket_loader.h",
        "Next(slots_ - used)",
        ("slots_ -1",),
        "The record that no longer fits is loaded with the next chunk.",
    ),
    Survivors(
        "buckets/chunk_sorter.h",
        "if (next < chunk_count)",
        ("next < chunk_count true",),
        "The number of a lane wraps, so one more chunk of the call is sorted, and never written.",
    ),
    Survivors(
        "primitives/indices.h",
        "if (bursts.ub_pitch >=",
        ("bursts.ub_pitch >= bursts.bytes + kBlockBytes true",),
        "The buffer is filled when it need not be, and the load then overwrites the fill.",
    ),
    Survivors(
        "primitives/indices.h",
        "const bool is_whole_axis",
        ("target_length +1",),
        "No window is longer than the axis, and the test for other windows suits every window.",
    ),
    Survivors(
        "primitives/sort.h",
        "AscendC::ResetMask();  ",
        ("no ResetMask",),
        "Each caller's last step is in count form, which leaves the mask full.",
    ),
    Survivors(
        "primitives/pairs.h",
        "const uint32_t longest =",
        ("no first bound",),
        "More offsets are made than are used.",
    ),
    Survivors(
        "primitives/pairs.h",
        "GatherWords(joined[first]",
        ("length +1",),
        "The next step writes the extra word again.",
    ),
    Survivors(
        "rows/combine_parts.h",
        "if (!kSpreads && 4 *",
        ("4 * kRepeatWords * part.rows < shape_.length true", "length -1", "length +1"),
        "It chooses between two ways to the same result.",
    ),
    Survivors(
        "rows/row_weigher.h",
        "if (buffers.blocks.blocks == 0)",
        ("buffers.blocks.blocks == 0 false",),
        "Buffers of no blocks are not allocated anyway.",
    ),
    Survivors(
        "rows/source_chunk.h",
        "if (buffers.table.blocks == 0)",
        ("buffers.table.blocks == 0 false",),
        "Buffers of no blocks are not allocated anyway.",
    ),
    Survivors(
        "rows/update_batches.h",
        "Order<HardEvent::V_MTE3>();",
        ("no V_MTE3",),
        "Sorting the hits also waits for pipe V, before any store is issued.",
    ),
    Survivors(
        "rows/vector_rows.h", "FillRamp(tools_.ramp", ("slots_ +1",), "The extra word is scratch."
    ),
    Survivors(
        "runs/run_reducer.h",
        "if (what_.slots == 0)",
        ("what_.slots == 0 false",),
        "One step of padding is searched, and has no record.",
    ),
    Survivors(
        "runs/run_reducer.h",
        "if (records.count == 0) return records",
        ("records.count == 0 false",),
        "The values of the padding are reduced, and none is kept.",
    ),
    Survivors(
        "runs/run_reducer.h",
        "if (what_.records < kLeastWorthTesting",
        ("what_.records < kLeastWorthTesting false",),
        "The test is also right for few records.",
    ),
    Survivors(
        "runs/scan.h",
        "AscendC::Mins(PaddedKeys()",
        ("no ceiling",),
        "The padding forms a run, which takes more steps and is then dropped.",
    ),
    Survivors(
        "strategies/merged_rows.h",
        "UpdateAllWindows(*this",
        ("target_length +1",),
        "The window has one more row, for which the parcels hold no record.",
    ),
    Survivors(
        "strategies/narrow_rows.h",
        "if (first <= last_)",
        ("first <= last_ true",),
        "More barriers are only slower.",
    ),
    Survivors(
        "strategies/segments.h",
        "V_MTE2>();\n    Order<HardEvent::S_MTE2>",
        ("no V_MTE2",),
        "Pipe S has waited for the last list's runs, and the load waits for S.",
    ),
    Survivors(
        "strategies/segments.h",
        "if (start != 0) IndicesAsInt32",
        ("start != 0 true",),
        "The row before the first is converted, and never read.",
    ),
    Survivors(
        "strategies/segments.h",
        "V_MTE2>();\n    Load(values_",
        ("no V_MTE2",),
        "Pipe S has waited for the last list's runs, and the load waits for S.",
    ),
    Survivors(
        "tiles/chunk_records.h", "if (kept != 0)", ("kept != 0 true",), "No payload is placed."
    ),
    Survivors(
        "tiles/chunk_records.h",
        "if (pitch != 1)",
        ("pitch +1",),
        "The targets are multiplied by 1.",
    ),
    Survivors(
        "tiles/hit_finder.h",
        "if (window.first != 0)",
        ("window.first != 0 true",),
        "It subtracts 0.",
    ),
    Survivors(
        "tiles/pipeline.h",
        "if (chunk.index_slots != 0)",
        ("chunk.index_slots != 0 true",),
        "An empty chunk has no record to apply.",
    ),
    Survivors(
        "tiles/scalar_loops.h",
        "if (chunk.lanes < kHitsAtOnce",
        ("chunk.lanes < kHitsAtOnce false",),
        "The hits are applied one lane at a time, which is only slower.",
    ),
    Survivors(
        "tiles/sorting_updater.h",
        "target_length_(task.target_length)",
        ("target_length -1", "target_length +1"),
        "It only decides whether padding is left out before the sort.",
    ),
    Survivors(
        "tiles/sorting_updater.h",
        "if (records.count * stores <",
        ("records.count * stores < kFewStores + slots / kSlotsPerStore false",),
        "It chooses between two ways to the same result.",
    ),
    Survivors(
        "tiles/value_tile.h",
        "Unzip(results_.low",
        ("length -1",),
        "A transposition works on whole steps, and the scratch is a whole number of them.",
    ),
)
