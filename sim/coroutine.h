// A function that can pause. It has a thread of its own, but runs only while its caller waits.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace sim {

class Coroutine {
 public:
  explicit Coroutine(std::function<void()> body)
      : thread_([this, body = std::move(body)] { Run(body); }) {}
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;

  ~Coroutine() {
    abandoned_ = true;
    if (!ended_) GiveTurn(true);
    thread_.join();
  }

  // Runs the function to its next pause or its end, and throws what it throws.
  void Resume() {
    GiveTurn(true);
    AwaitTurn(false);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

  // Only the function itself calls this.
  void Pause() {
    GiveTurn(false);
    AwaitResume();
  }

 private:
  struct Abandoned : std::exception {};

  void Run(const std::function<void()>& body) {
    try {
      AwaitResume();
      body();
    } catch (...) {
      error_ = std::current_exception();
    }
    ended_ = true;
    GiveTurn(false);
  }

  void AwaitResume() {
    AwaitTurn(true);
    if (abandoned_) throw Abandoned();
  }

  void GiveTurn(bool to_body) {
    const std::scoped_lock lock(mutex_);
    body_has_turn_ = to_body;
    changed_.notify_one();
  }

  void AwaitTurn(bool of_body) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return body_has_turn_ == of_body; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool body_has_turn_ = false;
  bool ended_ = false;
  bool abandoned_ = false;
  std::exception_ptr error_;
  std::thread thread_;  // Last, since it starts at once.
};

}  // namespace sim
