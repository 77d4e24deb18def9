// Preloaded into the command. It makes every file system one without locks, as NFS is without its lock daemon.
#include <cerrno>

extern "C" __attribute__((visibility("default"))) int flock(int /*file*/, int /*operation*/) {
  errno = ENOLCK;
  return -1;
}
