#include "sim/launch.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "sim/block.h"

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

std::string OnCore(const Block& block, const std::exception& error) {
  return "core " + std::to_string(block.id()) + ": " + error.what();
}

// Adds the phase to `stats`, and returns its time.
double RunPhase(std::deque<Block>& blocks, const LaunchConfig& config, LaunchStats& stats) {
  GlobalMemory gm(config.regions, config.checks, config.prices);
  std::optional<std::string> trap;
  double cycles = 0;
  for (Block& block : blocks) {
    try {
      CoreTime time = block.RunPhase(gm);
      cycles = std::max(cycles, time.cycles);
      if (time.cycles > stats.slowest.cycles) {
        stats.slowest_core = block.id();
        stats.slowest = std::move(time);
      }
    } catch (const Fault& fault) {
      throw Fault(OnCore(block, fault));
    } catch (const Trapped& trapped) {
      // Only this core stops. On hardware the others may run on, so they do here.
      if (!trap) trap = OnCore(block, trapped);
    }
  }
  if (trap) throw Trapped(*trap);
  stats.gm_bytes += gm.priced_bytes();
  return config.prices.PhaseUs(cycles / config.clock_mhz, gm.priced_bytes());
}

bool AllWaitAtBarrier(const std::deque<Block>& blocks) {
  const Block* ended = nullptr;
  std::optional<Site> barrier;
  for (const Block& block : blocks) {
    if (block.waits_at()) {
      barrier = block.waits_at();
    } else {
      ended = &block;
    }
  }
  if (!barrier || ended == nullptr) return barrier.has_value();
  Fail(*barrier, kMissedBarrier, "SyncAll waits for ever, because core ", ended->id(),
       " has ended without it");
}

}  // namespace

LaunchStats Launch(const LaunchConfig& config, const std::function<void()>& kernel) {
  if (config.cores == 0 || config.cores > kMaxBlocks) {
    throw Fault("a launch has " + std::to_string(config.cores) + " blocks, outside 1 to " +
                std::to_string(kMaxBlocks));
  }
  std::deque<Block> blocks;
  for (const uint32_t id : ShuffledBlocks(config.cores)) blocks.emplace_back(id, config, kernel);
  LaunchStats stats{};
  double us = config.prices.StartUs(config.cores) + RunPhase(blocks, config, stats);
  while (AllWaitAtBarrier(blocks))
    us += config.prices.sync_all_us + RunPhase(blocks, config, stats);
  stats.modelled_us = config.needs_scalar_work && stats.slowest.function_calls == 0 ? NAN : us;
  return stats;
}

void AwaitAllCores(Site site) {
  Core::Enter(site);
  Block::Current().Wait(site);
}

}  // namespace sim
