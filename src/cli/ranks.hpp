#pragma once

#include <memory>

#include "run/peers.hpp"

namespace carom {

/// Joins the other processes that mpirun or srun has started; null if there are none. Throws InputError if there are,
/// and this build has no MPI.
std::unique_ptr<Peers> join_ranks();

}  // namespace carom
