#include "comm/communicator.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace halocell::comm {

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  check_mpi(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN));
}

Communicator::Communicator(Communicator&& other) noexcept : handle_(std::exchange(other.handle_, MPI_COMM_NULL)) {}

// Freeing is collective, and after a failure the other ranks may never come.
Communicator::~Communicator() {
  if (handle_ != MPI_COMM_NULL && std::uncaught_exceptions() == 0) MPI_Comm_free(&handle_);
}

Communicator Communicator::duplicate(MPI_Comm parent) {
  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(parent, &handle));
  return Communicator(handle);
}

Communicator Communicator::of_this_node(MPI_Comm parent) {
  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle));
  return Communicator(handle);
}

Communicator Communicator::split(MPI_Comm parent, int colour) {
  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(parent, colour, 0, &handle));
  return Communicator(handle);
}

int Communicator::rank() const {
  int rank = 0;
  check_mpi(MPI_Comm_rank(handle_, &rank));
  return rank;
}

int Communicator::size() const {
  int size = 0;
  check_mpi(MPI_Comm_size(handle_, &size));
  return size;
}

MPI_Request* Requests::add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

void Requests::send(MPI_Comm communicator, int rank, int tag, std::span<const std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes_) {
    const auto count = static_cast<int>(std::min(piece_bytes_, bytes.size() - at));
    check_mpi(MPI_Isend(&bytes[at], count, MPI_BYTE, rank, tag, communicator, add()));
  }
}

void Requests::receive(MPI_Comm communicator, int rank, int tag, std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes_) {
    const auto count = static_cast<int>(std::min(piece_bytes_, bytes.size() - at));
    check_mpi(MPI_Irecv(&bytes[at], count, MPI_BYTE, rank, tag, communicator, add()));
  }
}

bool Requests::done() {
  if (requests_.empty()) return true;
  int all = 0;
  statuses_.resize(requests_.size());
  const int code = MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &all, statuses_.data());
  if (int kind = MPI_SUCCESS;
      code != MPI_SUCCESS && MPI_Error_class(code, &kind) == MPI_SUCCESS && kind == MPI_ERR_IN_STATUS) {
    for (const MPI_Status& status : statuses_) {
      if (status.MPI_ERROR != MPI_ERR_PENDING) check_mpi(status.MPI_ERROR);
    }
  }
  check_mpi(code);
  if (all == 0) return false;
  requests_.clear();
  return true;
}

}  // namespace halocell::comm
