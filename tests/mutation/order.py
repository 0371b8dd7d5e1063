"""The order in which a mutant meets the tests."""

import heapq
from dataclasses import dataclass


@dataclass(frozen=True)
class Coverage:
    """What one test does with no mutant."""

    seconds: float
    situations: dict[int, int]  # For each switch that it meets, one bit per situation.


def likeliest_first(coverages, switch):
    """Yields the number of every test that meets the switch.

    The next is the one with the most new situations per second. Once all situations have been
    met, they count as new again.
    """

    def ranked(number, met):
        new = coverages[number].situations[switch] & ~met
        return -new.bit_count() / coverages[number].seconds, number

    waiting = [number for number, one in enumerate(coverages) if switch in one.situations]
    while waiting:
        heap, waiting, met = sorted(ranked(number, 0) for number in waiting), [], 0
        while heap:
            # A rank only gets worse, so it is enough to bring the best one up to date.
            stale = heapq.heappop(heap)
            rank, number = current = ranked(stale[1], met)
            if rank == 0:
                waiting.append(number)
            elif current != stale:
                heapq.heappush(heap, current)
            else:
                met |= coverages[number].situations[switch]
                yield number
