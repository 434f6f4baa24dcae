#include "simulation/observers/stats_table.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

#include "base/error.hpp"

namespace halocell::simulation {
namespace {

using Counts = std::vector<Index>;
using Reals = std::vector<double>;

template <class Value>
nlohmann::json packed_column(const std::vector<Value>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return nlohmann::json::binary({first, first + std::span(values).size_bytes()});
}

template <class Value>
std::vector<Value> unpacked_column(const nlohmann::json& json, std::size_t rows) {
  const std::vector<std::uint8_t>& bytes = json.get_binary();
  if (bytes.size() != rows * sizeof(Value)) throw InputError("its columns of statistics differ in length");
  std::vector<Value> values(rows);
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(values.data()));
  return values;
}

}  // namespace

StatsTable::StatsTable(const Problem& problem, const io::StatsColumns& columns) {
  for (const auto& [name, is_count] : columns.measured())
    measured_.push_back(is_count ? api::Column{name, Counts{}} : api::Column{name, Reals{}});
  take_parameters(problem);
}

Index StatsTable::rows() const { return std::ssize(std::get<Counts>(measured_.front().values)); }

void StatsTable::add(Index replica, const std::vector<io::StatsColumns::Number>& numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::visit([&]<class Value>(Value value) { std::get<std::vector<Value>>(measured_[i].values).push_back(value); },
               numbers[i]);
  }
  if (problem_.replicas) replicas_.push_back(replica);
  for (auto& [place, values] : changed_) values.push_back(settings_[replica][place].value);
}

template <class Value>
std::vector<Value> StatsTable::by_replica(Index first_row, const std::function<Value(Index)>& value) const {
  std::vector<Value> values;
  values.reserve(rows() - first_row);
  for (Index row = first_row; row < rows(); ++row) values.push_back(value(replica_of(row)));
  return values;
}

void StatsTable::take_parameters(const Problem& changed) {
  std::vector<Parameters> settings(changed.replica_count());
  for (Index z = 0; z < changed.replica_count(); ++z) settings[z] = changed.replica(z).settings();
  for (std::size_t z = 0; z < settings_.size(); ++z) {
    for (std::size_t place = 0; place < settings[z].size(); ++place) {
      if (settings[z][place] != settings_[z][place] && !changed_.contains(place))
        changed_[place] = by_replica<double>(0, [&](Index own) { return settings_[own][place].value; });
    }
  }
  problem_ = changed;
  settings_ = std::move(settings);
}

std::vector<api::Column> StatsTable::columns(Index first_row) const {
  const auto rest = [&]<class Values>(const Values& values) -> decltype(api::Column::values) {
    return Values(values.begin() + first_row, values.end());
  };
  std::vector<api::Column> all;
  all.reserve(measured_.size());
  for (const auto& [name, values] : measured_) all.push_back({name, std::visit(rest, values)});
  const auto& replicas = problem_.replicas;
  if (replicas) {
    all.push_back({"replica", rest(replicas_)});
    all.push_back({"seed", by_replica<std::uint64_t>(first_row, [&](Index z) { return (*replicas)[z].seed; })});
  }
  for (std::size_t place = 0; place < settings_.front().size(); ++place) {
    const std::string& name = settings_.front()[place].name;
    if (changed_.contains(place)) {
      all.push_back({name, rest(changed_.at(place))});
    } else if (replicas && std::ranges::count(problem_.schedules, name, &Schedule::parameter) == 0) {
      all.push_back({name, by_replica<double>(first_row, [&](Index z) { return settings_[z][place].value; })});
    }
  }
  if (!problem_.replica(0).input.empty())
    all.push_back({"input", by_replica<std::string>(first_row, [&](Index z) { return (*replicas)[z].input; })});
  return all;
}

std::string StatsTable::state() const {
  nlohmann::json json{{"replicas", packed_column(replicas_)}, {"changed", nlohmann::json::object()}};
  for (const auto& [name, values] : measured_) {
    const auto* counts = std::get_if<Counts>(&values);
    json["measured"][name] = counts != nullptr ? packed_column(*counts) : packed_column(std::get<Reals>(values));
  }
  for (const auto& [place, values] : changed_) json["changed"][settings_.front()[place].name] = packed_column(values);
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  return bytes;
}

void StatsTable::restore(const std::vector<std::uint8_t>& state) {
  const auto json = nlohmann::json::from_cbor(state);
  const nlohmann::json& kept = json.at("measured");
  const std::size_t count = kept.at("generation").get_binary().size() / sizeof(Index);
  for (auto& [name, values] : measured_) {
    if (std::holds_alternative<Counts>(values)) {
      values = unpacked_column<Index>(kept.at(name), count);
    } else {
      values = kept.contains(name) ? unpacked_column<double>(kept[name], count) : Reals(count, NAN);
    }
  }
  replicas_ = unpacked_column<Index>(json.at("replicas"), problem_.replicas ? count : 0);
  if (std::ranges::any_of(replicas_, [&](Index z) { return z < 0 || z >= problem_.replica_count(); }))
    throw InputError("its statistics are of other replicas");
  for (std::size_t place = 0; place < settings_.front().size(); ++place) {
    if (const std::string& name = settings_.front()[place].name; json.at("changed").contains(name))
      changed_[place] = unpacked_column<double>(json["changed"][name], count);
  }
}

}  // namespace halocell::simulation
