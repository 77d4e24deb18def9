#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace carom {

/// What the environment says of the mpirun, mpiexec or srun above this process. Every descendant of a rank inherits
/// those variables, but only the rank's own program may start MPI: any other would wait for ever, or abort the job.
struct Launcher {
  /// How its ranks find each other. An MPI library speaks one of the two.
  enum class Protocol : std::uint8_t {
    /// Of Open MPI, and of srun --mpi=pmix.
    pmix,
    /// Of MPICH, Intel MPI and their relatives, and of srun --mpi=pmi2.
    pmi
  };

  Protocol protocol;
  std::int64_t ranks;
  /// The variable that holds this rank's number, for advice.
  std::string rank_variable;
  /// Whether there is a way to reach it, and not only a copy of some variables.
  bool is_reachable = false;
  /// Whether it was told to run this very command, and not a script or a program that happens to call Carom.
  bool runs_this_command = false;
};

/// Nothing unless there are several ranks. `arguments` are those after the program's name.
std::optional<Launcher> find_launcher(std::span<const std::string> arguments);

}  // namespace carom
