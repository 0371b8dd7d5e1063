#include "sim/launch.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "sim/core.h"

namespace sim {
namespace {

constexpr uint32_t kMaxBlocks = 65535;

// Hardware promises no order among blocks. The shuffle is seeded so that a fault repeats.
std::vector<uint32_t> ShuffledBlocks(uint32_t count) {
  std::vector<uint32_t> blocks(count);
  std::iota(blocks.begin(), blocks.end(), 0U);
  std::shuffle(blocks.begin(), blocks.end(), std::minstd_rand(count));
  return blocks;
}

}  // namespace

LaunchStats Launch(const LaunchConfig& config, const std::function<void()>& kernel) {
  if (config.cores == 0 || config.cores > kMaxBlocks) {
    throw Fault("a launch has " + std::to_string(config.cores) + " blocks, outside 1 to " +
                std::to_string(kMaxBlocks));
  }
  GlobalMemory gm(config.regions, config.checks, config.prices);
  LaunchStats stats{};
  std::optional<std::string> trap;
  for (const uint32_t block : ShuffledBlocks(config.cores)) {
    try {
      Core core(block, config, gm);
      kernel();
      core.AuditAtExit();
      if (CoreTime time = core.timing().Finish(); time.cycles > stats.slowest.cycles) {
        stats.slowest_core = block;
        stats.slowest = std::move(time);
      }
    } catch (const Fault& fault) {
      throw Fault("core " + std::to_string(block) + ": " + fault.what());
    } catch (const Trapped& trapped) {
      // Only this core stops. On hardware the others may run to their end, so they do here.
      if (!trap) trap = "core " + std::to_string(block) + ": " + trapped.what();
    }
  }
  if (trap) throw Trapped(*trap);
  stats.gm_bytes = gm.priced_bytes();
  stats.modelled_us =
      config.prices.LaunchUs(config.cores, stats.slowest.cycles / config.clock_mhz, stats.gm_bytes);
  if (config.needs_scalar_work && stats.slowest.function_calls == 0) stats.modelled_us = NAN;
  return stats;
}

}  // namespace sim
