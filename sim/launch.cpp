#include "sim/launch.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "sim/core.h"
#include "sim/coroutine.h"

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

// One block of a launch. SyncAll cuts a launch into phases. A barrier orders every access before
// it against every access after it, so each phase has a new Core and a new GlobalMemory.
class Block {
 public:
  Block(uint32_t id, const LaunchConfig& config, const std::function<void()>& kernel)
      : id_(id), config_(config), kernel_(kernel) {
    if (config.cores_for_sync_all != 0) coroutine_ = std::make_unique<Coroutine>([this] { Run(); });
  }

  static Block& Current() { return *current; }
  uint32_t id() const { return id_; }
  const std::optional<Site>& waits_at() const { return waits_at_; }

  CoreTime RunPhase(GlobalMemory& gm) {
    gm_ = &gm;
    waits_at_.reset();
    coroutine_ ? coroutine_->Resume() : Run();
    return std::move(time_);
  }

  void Wait(Site site) {
    if (!coroutine_) Fail(site, kBadParameter, "SyncAll needs KERNEL_TYPE_MIX_AIV_1_0");
    if (config_.cores > config_.cores_for_sync_all) {
      Fail(site, kResourceLimit, "SyncAll waits for ", config_.cores, " blocks, but only ",
           config_.cores_for_sync_all, " can run at once");
    }
    if (Core::Current().tpipe() != nullptr)
      Fail(site, kNotModelled, "SyncAll is called while a TPipe is alive");
    EndPhase();
    waits_at_ = site;
    coroutine_->Pause();
    core_->emplace(id_, config_, *gm_);
  }

 private:
  void Run() {
    std::optional<Core> core(std::in_place, id_, config_, *gm_);
    core_ = &core;
    current = this;
    kernel_();
    EndPhase();
  }

  void EndPhase() {
    Core::Current().AuditAtExit();
    time_ = Core::Current().timing().Finish();
    core_->reset();
  }

  static inline thread_local Block* current = nullptr;

  uint32_t id_;
  const LaunchConfig& config_;
  const std::function<void()>& kernel_;
  GlobalMemory* gm_ = nullptr;
  std::optional<Core>* core_ = nullptr;  // On the stack of the block's own thread.
  CoreTime time_;
  std::optional<Site> waits_at_;
  std::unique_ptr<Coroutine> coroutine_;
};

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
