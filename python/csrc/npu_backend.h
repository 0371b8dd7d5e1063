// Runs a call on NPU tensors, by queueing its launches on torch_npu's current stream.
#pragma once

#include <ATen/ATen.h>
#include <acl/acl.h>
#include <c10/core/DeviceGuard.h>
#include <torch_npu/csrc/core/npu/NPUFormat.h>
#include <torch_npu/csrc/core/npu/NPUGraphsUtils.h>
#include <torch_npu/csrc/core/npu/NPUStream.h>
#include <torch_npu/csrc/framework/OpCommand.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "op_host/core/call/run.h"
#include "op_kernel/entry/launch.h"
#include "python/csrc/launch_check.h"

namespace ascend_scatter {

inline TensorInfo InfoOf(const at::Tensor& tensor) {
  return {std::string(c10::getDtypeNames(tensor.scalar_type()).first), tensor.device().str(),
          tensor.sizes().vec(), tensor.strides().vec(),
          reinterpret_cast<uintptr_t>(tensor.const_data_ptr())};
}

// Ordinary 4-d and 5-d tensors are not tagged ND, and an NZ tensor claims to be contiguous.
inline void CheckFormat(const at::Tensor& tensor, std::string_view name) {
  const int64_t format = at_npu::native::get_npu_format(tensor);
  if (format != ACL_FORMAT_ND && format != ACL_FORMAT_NCHW && format != ACL_FORMAT_NHWC &&
      format != ACL_FORMAT_NCDHW) {
    Refuse(ErrorKind::kValue, name, " has NPU format ", format,
           format == ACL_FORMAT_FRACTAL_NZ ? " (NZ)" : "",
           ", which its strides do not describe; convert it with torch_npu.npu_format_cast(", name,
           ", 2)");
  }
}

// What Python has read from a tuning file. `file` is empty if there is none.
struct TuningFile {
  std::string file;
  std::string chip;
  decltype(Tuning::corrections) corrections;
};

// It is set while the package is imported, and between the calls of `ascend-scatter tune`.
inline TuningFile& LoadedTuning() {
  static TuningFile loaded;
  return loaded;
}

// Another chip's tuning is no ArgumentError, since a patch would then pass every call on in
// silence.
inline Platform ChipOfProcess() {
  const char* reported = aclrtGetSocName();
  const std::string name = reported == nullptr ? "unknown" : reported;
  Platform chip = FindChipOfDevice(name);
  const TuningFile& loaded = LoadedTuning();
  TORCH_CHECK(loaded.file.empty() || loaded.chip == name, "the tuning file ", loaded.file,
              " is for an ", loaded.chip, ", but this chip is an ", name,
              "; run `ascend-scatter tune` here, or unset ASCEND_SCATTER_TUNING");
  chip.disabled_strategies = DisabledStrategies();
  chip.absent_kernels = AscendScatterAbsentKernels();
  return chip;
}

// The chip, with the cores that `stream` may use. ACL answers with the stream's limit, or else the
// device's limit, or else all cores. A limit may change at any time, and torch_npu's flag for core
// control does not cover a device's limit, so every call asks. That reads a field, and logs only at
// the info level.
inline Platform PlatformOf(aclrtStream stream) {
  static const Platform chip = ChipOfProcess();
  Platform platform = chip;
  platform.tuning.corrections = LoadedTuning().corrections;
  const aclError status =
      aclrtGetStreamResLimit(stream, ACL_RT_DEV_RES_VECTOR_CORE, &platform.vector_cores);
  TORCH_CHECK(status == ACL_SUCCESS, "cannot read the stream's core limit: ACL error ", status);
  if (platform.vector_cores == 0) {
    Refuse(ErrorKind::kValue, "the current stream or its device is limited to 0 vector cores");
  }
  return platform;
}

inline LaunchCheck& LaunchCheckFor(const ScatterLaunch& launch) {
  static std::array<std::array<LaunchCheck, kDTypes.size()>, kKernels.size()> checks;
  return checks.at(static_cast<size_t>(launch.kernel)).at(static_cast<size_t>(launch.dtype));
}

// All but the first two may be undefined.
struct NpuOperands {
  at::Tensor input;
  at::Tensor indices;
  at::Tensor updates;
  at::Tensor sources = {};
  at::Tensor weights = {};
};

// Freeing a copy or the workspace before the launches have run is safe, because the allocator
// reuses memory in stream order.
class NpuBackend : public Backend {
 public:
  // The launches write `operands.input`.
  NpuBackend(const char* profiler_name, NpuOperands operands)
      : profiler_name_(profiler_name),
        written_(std::move(operands.input)),
        read_({std::move(operands.indices), std::move(operands.updates),
               std::move(operands.sources), std::move(operands.weights)}) {}

  Platform Open(const Call& call) override {
    guard_.reset_device(written_.device());
    // Without `false`, this would wait until torch_npu's task queue is empty.
    stream_ = c10_npu::getCurrentNPUStream().stream(false);
    const Platform platform = PlatformOf(stream_);
    CheckFormat(written_, call.names.input);
    const ArgumentNames& names = call.names;
    for (const auto& [operand, name] :
         {std::pair<Operand, std::string_view>{Operand::kIndices, names.indices},
          {Operand::kUpdates, names.updates},
          {Operand::kSources, names.source_indices},
          {Operand::kWeights, "weights"}}) {
      if (TensorOf(operand).defined()) CheckFormat(TensorOf(operand), name);
    }
    return platform;
  }

  TensorInfo ContiguousCopy(const TensorInfo& /*tensor*/, Operand operand) override {
    at::Tensor& tensor = TensorOf(operand);
    tensor = tensor.clone(at::MemoryFormat::Contiguous);
    return InfoOf(tensor);
  }

  // The only wait for the device. An expanded axis is copied once, not once for each repeat.
  TensorInfo IndicesOnHost(const TensorInfo& /*indices*/, Operand operand) override {
    if (c10_npu::currentStreamCaptureStatusMayInitCtx() != c10_npu::CaptureStatus::None) {
      Refuse(ErrorKind::kValue, "bad_indices=\"raise\" waits for the device, which graph capture ",
             "forbids; pass bad_indices=\"skip\"");
    }
    const at::Tensor& indices = TensorOf(operand);
    at::Tensor distinct = indices;
    for (int64_t axis = 0; axis < indices.dim(); ++axis) {
      if (indices.stride(axis) == 0) distinct = distinct.narrow(axis, 0, 1);
    }
    host_indices_ = distinct.cpu().expand(indices.sizes());
    return InfoOf(host_indices_);
  }

  // Launching outside RunOpApi would overtake queued operators, and asking for the stream inside it
  // would deadlock. The handler may run later on another thread, so it holds only values.
  void Launch(const std::shared_ptr<const Plan>& plan, LaunchOperands operands) override {
    const at::Tensor workspace =
        plan->workspace_bytes == 0
            ? at::Tensor()
            : at::empty({plan->workspace_bytes}, written_.options().dtype(at::kByte));
    if (workspace.defined()) {
      operands.workspace = {reinterpret_cast<uintptr_t>(workspace.data_ptr()), workspace.nbytes()};
    }
    // A mutable argument in a schema does not do this. It refuses an inference tensor.
    written_.unsafeGetTensorImpl()->bump_version();
    at_npu::native::OpCommand::RunOpApi(profiler_name_, [stream = stream_, plan, operands] {
      for (const ScatterLaunch& launch : plan->launches) {
        const ScatterAddresses at = AddressesOf(OperandsOf(launch, operands));
        const aclError status =
            LaunchCheckFor(launch).Run([&] { AscendScatterLaunch(stream, &launch, at); });
        if (status != ACL_SUCCESS) return status;
      }
      return ACL_SUCCESS;
    });
  }

 private:
  at::Tensor& TensorOf(Operand operand) { return read_.at(static_cast<size_t>(operand)); }

  const char* profiler_name_;
  c10::OptionalDeviceGuard guard_;
  aclrtStream stream_ = nullptr;
  at::Tensor written_;
  std::array<at::Tensor, 4> read_;  // For each Operand.
  at::Tensor host_indices_;
};

}  // namespace ascend_scatter
