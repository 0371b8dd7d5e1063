// Streams, events and captured graphs.
#include <array>
#include <deque>
#include <memory>
#include <utility>

#include "tests/npu/stand_in/runtime.h"

namespace stand_in {
namespace {

using Graph = std::vector<Task>;

using DeviceErrors = std::array<aclError, kDeviceCount>;

aclError& ErrorOf(int device) { return Immortal<DeviceErrors>().at(static_cast<size_t>(device)); }

// Each stream numbers its own tasks.
thread_local uint32_t last_task_id = UINT32_MAX;

struct Stream {
  // The stream whose task is running. That of a graph need not be the one that captured it.
  static inline thread_local Stream* running = nullptr;

  int device;
  std::deque<Task> waiting;
  uint64_t finished = 0;
  Graph* capture = nullptr;
  uint32_t next_task_id = 0;
  // By default, CANN goes on with a stream's next task after one has failed.
  bool stops_on_failure = false;
  double elapsed_us = 0;

  void Run(const Task& task) {
    Stream* const outer = std::exchange(running, this);
    if (!stops_on_failure || ErrorOf(device) == ACL_SUCCESS) task();
    running = outer;
  }

  uint64_t submitted() const { return finished + waiting.size(); }

  void RunUntil(uint64_t count) {
    while (finished < count) {
      const Task task = std::move(waiting.front());
      waiting.pop_front();
      ++finished;
      Run(task);
    }
  }
};

struct Event {
  Stream* stream = nullptr;
  uint64_t position = 0;
  std::shared_ptr<double> reached_us = std::make_shared<double>();

  aclError Await() const {
    if (stream == nullptr) return ACL_SUCCESS;
    stream->RunUntil(position);
    return ErrorOf(stream->device);
  }
};

struct Streams {
  std::recursive_mutex mutex;
  std::deque<Stream> all;
  int64_t host_waits = 0;
};

Streams& State() { return Immortal<Streams>(); }
Stream& AsStream(aclrtStream stream) { return *static_cast<Stream*>(stream); }
Event& AsEvent(aclrtEvent event) { return *static_cast<Event*>(event); }

}  // namespace

std::unique_lock<std::recursive_mutex> Lock() { return std::unique_lock(State().mutex); }

int DeviceOf(aclrtStream stream) { return AsStream(stream).device; }

aclError Submit(aclrtStream handle, Task task) {
  const auto lock = Lock();
  Stream& stream = AsStream(handle);
  if (stream.device != CurrentDevice()) return ACL_ERROR_RT_STREAM_CONTEXT;
  last_task_id = stream.next_task_id++;
  if (stream.capture != nullptr) {
    stream.capture->push_back(std::move(task));
  } else {
    stream.waiting.push_back(std::move(task));
  }
  return ACL_SUCCESS;
}

void FinishAllStreams() {
  const auto lock = Lock();
  for (Stream& stream : State().all) stream.RunUntil(stream.submitted());
}

void SpendTime(double us) { Stream::running->elapsed_us += us; }

void ReportTrap(aclrtStream stream) {
  ErrorOf(DeviceOf(stream)) = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
}

extern "C" {

// CANN has no such call. It lets one process of the tests see many traps.
void StandInForgetTraps() {
  const auto lock = Lock();
  Immortal<DeviceErrors>() = {};
}

aclError aclrtGetThreadLastTaskId(uint32_t* id) {
  *id = last_task_id;
  return ACL_SUCCESS;
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
  AsStream(stream).stops_on_failure = mode == ACL_STOP_ON_FAILURE;
  return ACL_SUCCESS;
}

// How often the host has waited for a stream, an event or a device.
int64_t StandInHostWaits() {
  const auto lock = Lock();
  return State().host_waits;
}

aclError aclrtCreateStream(aclrtStream* stream) {
  const auto lock = Lock();
  *stream = &State().all.emplace_back(Stream{CurrentDevice(), {}});
  return ACL_SUCCESS;
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) {
  return aclrtCreateStream(stream);
}

aclError aclrtSynchronizeStream(aclrtStream handle) {
  const auto lock = Lock();
  Stream& stream = AsStream(handle);
  ++State().host_waits;
  if (stream.capture != nullptr) return ACL_ERROR_RT_STREAM_CAPTURED;
  stream.RunUntil(stream.submitted());
  return ErrorOf(stream.device);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice() {
  const auto lock = Lock();
  ++State().host_waits;
  for (Stream& stream : State().all) {
    if (stream.device == CurrentDevice()) stream.RunUntil(stream.submitted());
  }
  return CurrentDevice() < 0 ? ACL_SUCCESS : ErrorOf(CurrentDevice());
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) {
  *event = new Event;
  return ACL_SUCCESS;
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return aclrtCreateEventWithFlag(event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  delete &AsEvent(event);
  return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  const auto lock = Lock();
  AsStream(stream).waiting.emplace_back([stream, reached_us = AsEvent(event).reached_us] {
    *reached_us = AsStream(stream).elapsed_us;
  });
  AsEvent(event).stream = &AsStream(stream);
  AsEvent(event).position = AsStream(stream).submitted();
  return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  *milliseconds =
      static_cast<float>((*AsEvent(end).reached_us - *AsEvent(start).reached_us) / 1000);
  return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  const auto lock = Lock();
  AsStream(stream).waiting.emplace_back([recorded = AsEvent(event)] { recorded.Await(); });
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  const auto lock = Lock();
  ++State().host_waits;
  return AsEvent(event).Await();
}

// A caller may poll until the answer is yes, so asking lets the work run.
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  const auto lock = Lock();
  AsEvent(event).Await();
  *status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode) {
  const auto lock = Lock();
  AsStream(stream).capture = new Graph;
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status,
                                aclmdlRI* graph) {
  const auto lock = Lock();
  Graph* capture = AsStream(stream).capture;
  *status =
      capture != nullptr ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
  if (graph != nullptr) *graph = capture;
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* graph) {
  const auto lock = Lock();
  *graph = std::exchange(AsStream(stream).capture, nullptr);
  return ACL_SUCCESS;
}

aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream) {
  return Submit(stream, [stream, tasks = *static_cast<Graph*>(graph)] {
    for (const Task& task : tasks) AsStream(stream).Run(task);
  });
}

aclError aclmdlRIDestroy(aclmdlRI graph) {
  delete static_cast<Graph*>(graph);
  return ACL_SUCCESS;
}

}  // extern "C"
}  // namespace stand_in
