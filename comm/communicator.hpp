// Owns an MPI communicator whose errors come back as codes, and the requests in flight on one.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace halocell::comm {

inline void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Failure("MPI failed: {}", text.data());
}

class Communicator {
 public:
  /// These are collective over `parent`.
  static Communicator duplicate(MPI_Comm parent);
  static Communicator of_this_node(MPI_Comm parent);
  static Communicator split(MPI_Comm parent, int colour);

  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&&) = delete;
  ~Communicator();

  MPI_Comm get() const { return handle_; }
  int rank() const;
  int size() const;

 private:
  explicit Communicator(MPI_Comm handle);

  MPI_Comm handle_;
};

class Requests {
 public:
  /// MPI counts are ints, so longer messages travel in pieces of this size.
  static constexpr std::size_t kPieceBytes = std::size_t{1} << 30;

  explicit Requests(std::size_t piece_bytes = kPieceBytes) : piece_bytes_(piece_bytes) {}

  void send(MPI_Comm communicator, int rank, int tag, std::span<const std::byte> bytes);
  void receive(MPI_Comm communicator, int rank, int tag, std::span<std::byte> bytes);
  /// Where any other non-blocking call puts its request.
  MPI_Request* add();

  /// Also keeps MPI moving. Once all are done, they are forgotten.
  bool done();

 private:
  std::size_t piece_bytes_;
  std::vector<MPI_Request> requests_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace halocell::comm
