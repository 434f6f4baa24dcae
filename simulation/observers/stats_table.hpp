// A run's statistics in memory, by columns.
#pragma once

#include <map>

#include "io/record/stats_file.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// It has the columns of a file of statistics, and for a run on its own one more for each parameter that has changed.
/// What is the same in all of a replica's rows takes no memory.
class StatsTable {
 public:
  StatsTable(const Problem& problem, const io::StatsColumns& columns);

  void add(Index replica, const std::vector<io::StatsColumns::Number>& numbers);
  /// The same problem with other parameters, for the rows to come.
  void take_parameters(const Problem& changed);

  Index rows() const;
  /// From a row on that is at most rows().
  std::vector<api::Column> columns(Index first_row) const;

  /// In CBOR. A column that a state lacks is undefined in its rows. Throws InputError if it is damaged.
  std::string state() const;
  void restore(const std::vector<std::uint8_t>& state);

 private:
  Index replica_of(Index row) const { return problem_.replicas ? replicas_[row] : 0; }
  /// With a value from each row's replica.
  template <class Value>
  std::vector<Value> by_replica(Index first_row, const std::function<Value(Index)>& value) const;

  Problem problem_;
  /// For each replica.
  std::vector<Parameters> settings_;
  std::vector<api::Column> measured_;
  std::vector<Index> replicas_;
  /// By their places among the settings.
  std::map<std::size_t, std::vector<double>> changed_;
};

}  // namespace halocell::simulation
