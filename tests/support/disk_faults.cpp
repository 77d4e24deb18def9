// Preloaded into the command. At the call that changes a file for the KILL_AT-th time, the process is killed; from the
// FULL_AT-th on, whatever needs room on the disk fails.
#include <dlfcn.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

// The system's headers would declare these with other names and exception specifications.
extern "C" int raise(int signal) noexcept;

namespace {

long limit_named(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

bool is_full() {
  constexpr int kill_signal = 9;
  static std::atomic<long> calls = 0;
  const long call = ++calls;
  if (call == limit_named("KILL_AT")) raise(kill_signal);
  return limit_named("FULL_AT") > 0 && call >= limit_named("FULL_AT");
}

template <class Result, class... Arguments>
Result pass_on(const char* name, bool fails, Arguments... arguments) {
  if (!fails) return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
  errno = ENOSPC;
  return -1;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names.
extern "C" {
ssize_t write(int file, const void* bytes, size_t size) {
  return pass_on<ssize_t>("write", file > 2 && is_full(), file, bytes, size);
}
ssize_t writev(int file, const void* pieces, int count) {
  return pass_on<ssize_t>("writev", file > 2 && is_full(), file, pieces, count);
}
ssize_t pwrite(int file, const void* bytes, size_t size, off_t place) {
  return pass_on<ssize_t>("pwrite", is_full(), file, bytes, size, place);
}
ssize_t pwrite64(int file, const void* bytes, size_t size, off_t place) { return pwrite(file, bytes, size, place); }
int rename(const char* from, const char* to) { return pass_on<int>("rename", is_full(), from, to); }

int remove(const char* path) {
  is_full();
  return pass_on<int>("remove", false, path);
}

/// A kill loses nothing that has been written, so the tests need not wait for the disk.
int fsync(int /*file*/) { return 0; }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
