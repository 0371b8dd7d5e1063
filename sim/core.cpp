#include "sim/core.h"

namespace sim {
namespace {

constexpr size_t kMaxQueueBuffersPerPosition = 8;

thread_local Core* current_core = nullptr;

}  // namespace

Core::Core(uint32_t id, const LaunchConfig& config, GlobalMemory& gm)
    : id_(id),
      core_count_(config.cores),
      gm_(&gm),
      timing_(config.prices, config.traces),
      watchdog_(config.max_calls),
      ub_(config.planned_ub_bytes, config.checks, timing_.scalar(), watchdog_),
      order_(timing_) {
  current_core = this;
}

Core::~Core() { current_core = nullptr; }

Core& Core::Current() {
  if (current_core == nullptr) throw Fault("an AscendC call was made outside a launch");
  return *current_core;
}

Core& Core::Enter(Site site) {
  Core& core = Current();
  core.watchdog_.Count(site);
  return core;
}

void Core::OpenTPipe(AscendC::TPipe* pipe, Site site) {
  if (tpipe_ != nullptr) Fail(site, kResourceLimit, "a second TPipe is made while one is alive");
  if (had_tpipe_) Fail(site, kNotModelled, "a second TPipe is made with no SyncAll before it");
  tpipe_ = pipe;
  had_tpipe_ = true;
}

Queue& Core::AddQueue(Event filled, size_t depth, size_t buffer_count, uint32_t buffer_bytes,
                      Site site) {
  size_t at_position = buffer_count;
  for (const Queue& queue : queues_) {
    if (queue.filled().from == filled.from || queue.filled().to == filled.to) {
      at_position += queue.buffer_count();
    }
  }
  if (at_position > kMaxQueueBuffersPerPosition) {
    Fail(site, kResourceLimit, "InitBuffer puts ", at_position, " buffers at the position of a ",
         filled, " queue; the limit is ", kMaxQueueBuffersPerPosition);
  }
  return queues_.emplace_back(ub_, order_, filled, depth, buffer_count, buffer_bytes, site);
}

void Core::AuditAtExit() {
  for (Queue& queue : queues_) queue.Close();
  ub_.RequireAllPlannedBytes();
  order_.RequireNoFlagLeft();
  control_.AuditAtExit();
  mask_.AuditAtExit();
}

}  // namespace sim
