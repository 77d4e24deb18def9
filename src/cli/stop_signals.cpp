#include "cli/stop_signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace carom {
namespace {

std::atomic<bool> is_asked = false;
std::atomic<bool> is_set_up = false;

void on_signal(int /*signal*/) {
  if (!is_asked.exchange(true)) alarm(3);
}

void on_alarm(int /*signal*/) {
  if (is_set_up) return;
  constexpr std::string_view message = "carom: stopped during set-up; --resume starts again\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(exit_stopped);
}

}  // namespace

void catch_stop_signals() {
  std::signal(SIGALRM, on_alarm);
  // mpirun passes SIGUSR1 on and waits, whereas after SIGTERM it kills its ranks within a second.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, on_signal);
}

void mark_set_up_done() { is_set_up = true; }
bool stop_is_asked() { return is_asked; }

}  // namespace carom
