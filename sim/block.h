#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "sim/core.h"
#include "sim/coroutine.h"
#include "sim/launch.h"

namespace sim {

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

}  // namespace sim
