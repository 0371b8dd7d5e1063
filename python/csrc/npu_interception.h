// The C++ side of _patch/interception.py. Its kernel comes before the Python one, so that the usual
// NPU call, and any call that no patch wants, never takes the GIL.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "python/csrc/npu_forms.h"

namespace ascend_scatter {

struct Interception {
  // Of each operator whose NPU calls are patched. All its overloads have one name.
  std::unordered_map<std::string, PatchPolicies> npu_policies;
  bool python_sees_all = false;
};

// A thread may still use the old settings while another replaces them.
class CurrentInterception {
 public:
  std::shared_ptr<const Interception> Get() {
    const std::scoped_lock lock(mutex_);
    return settings_;
  }

  void Set(Interception settings) {
    const std::scoped_lock lock(mutex_);
    settings_ = std::make_shared<const Interception>(std::move(settings));
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Interception> settings_;
};

inline CurrentInterception current_interception;

inline void Intercept(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                      torch::jit::Stack* stack) {
  constexpr c10::DispatchKeySet kLater(c10::DispatchKeySet::FULL_AFTER,
                                       c10::DispatchKey::BackendSelect);
  // Only one kernel of a key can run, so the Python ones are registered under a key that no tensor
  // has.
  constexpr c10::DispatchKey kPythonKernels = c10::DispatchKey::PrivateUse3;
  const std::shared_ptr<const Interception> settings = current_interception.Get();
  const size_t count = op.schema().arguments().size();
  const auto policies = settings->npu_policies.find(op.schema().name());
  const bool is_patched = policies != settings->npu_policies.end() &&
                          (keys & kLater).highestPriorityTypeId() == c10::DispatchKey::PrivateUse1;
  if (is_patched && !settings->python_sees_all) {
    at::Tensor result =
        ServeWithoutPython(op.schema(), torch::jit::last(stack, count), policies->second);
    if (result.defined()) {
      torch::jit::drop(stack, count);
      return torch::jit::push(stack, std::move(result));
    }
  }
  if (is_patched || settings->python_sees_all)
    return op.callBoxedForDispatchKey(kPythonKernels, *stack);
  op.redispatchBoxed(keys & (kLater | c10::DispatchKeySet(c10::DispatchKey::PythonDispatcher)),
                     stack);
}

// Each operator has the two policies of PatchPolicies. They are empty if its NPU calls are not
// patched. Python lets only one thread call this at a time.
inline void SetInterception(const std::vector<std::string>& operators,
                            const std::vector<std::string>& policies,
                            const std::vector<std::string>& wrapping_policies,
                            bool python_sees_all) {
  static std::unique_ptr<torch::Library> library;
  Interception settings = {{}, python_sees_all};
  for (size_t i = 0; i < operators.size(); ++i) {
    if (policies.at(i).empty()) continue;
    const std::string name = operators[i].substr(0, operators[i].find('.'));
    settings.npu_policies[name] = {policies[i], wrapping_policies.at(i)};
  }
  current_interception.Set(std::move(settings));
  if (operators.empty()) return library.reset();
  if (library) return;
  library = std::make_unique<torch::Library>(torch::Library::IMPL, "aten",
                                             c10::DispatchKey::BackendSelect, __FILE__, __LINE__);
  for (const std::string& name : operators)
    library->impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<&Intercept>());
}

}  // namespace ascend_scatter
