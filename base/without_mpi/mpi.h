// Stands in for <mpi.h> in a build without MPI, so that the code for several ranks compiles as it is. None of that
// code runs there: no communicator can be made, and a world of one never calls MPI. Every function fails.
#pragma once

enum MPI_Comm { MPI_COMM_NULL };
enum MPI_Request { MPI_REQUEST_NULL };
enum MPI_Datatype { MPI_BYTE, MPI_INT, MPI_INT64_T, MPI_UINT64_T, MPI_DOUBLE };
enum MPI_Op { MPI_MIN, MPI_MAX, MPI_SUM };
struct MPI_Status {
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
};

inline constexpr int MPI_SUCCESS = 0, MPI_ERR_OTHER = 1, MPI_ERR_IN_STATUS = 2, MPI_ERR_PENDING = 3;
inline constexpr int MPI_ANY_SOURCE = -1, MPI_ANY_TAG = -1, MPI_COMM_TYPE_SHARED = 0, MPI_MAX_ERROR_STRING = 1;
inline constexpr void *MPI_ERRORS_RETURN{}, *MPI_INFO_NULL{}, *MPI_IN_PLACE{}, *MPI_STATUS_IGNORE{};

inline constexpr struct {
  int operator()(const auto&... /*arguments*/) const { return MPI_ERR_OTHER; }
} MPI_Initialized, MPI_Finalized, MPI_Error_class, MPI_Error_string,
  MPI_Comm_dup, MPI_Comm_split, MPI_Comm_split_type, MPI_Comm_free, MPI_Comm_rank, MPI_Comm_size,
  MPI_Comm_set_errhandler, MPI_Isend, MPI_Irecv, MPI_Recv, MPI_Iprobe, MPI_Testall, MPI_Request_free,
  MPI_Ibarrier, MPI_Ibcast, MPI_Iallreduce, MPI_Iallgather, MPI_Iallgatherv;
