#include "simulation/analyses/analysing.hpp"

#include <nlohmann/json.hpp>

#include "simulation/analyses/mean_map.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {
namespace {

/// By the tables' keys: the bytes and the CRC.
using TableMarks = std::map<std::string, std::pair<std::int64_t, std::uint64_t>>;

std::string table_key(const TableKind& kind, const NamedQuantity& quantity, const Analyses& request,
                      const Problem& problem) {
  std::string key = fmt::format("{} of {}", kind.columns, quantity.name);
  if (kind.files == &Analyses::correlations) return key + fmt::format(" to {}", request.max_distance.value_or(0));
  if (kind.files != &Analyses::histograms)
    return key + fmt::format(" by {} {}", static_cast<int>(request.cluster_neighbours), request.cluster_zeros);
  const api::Bins* bins = bins_for(request, quantity, problem);
  return bins == nullptr ? key
                         : key + fmt::format(" in {} {} {} {}", bins->low, bins->high, bins->count, bins->logarithmic);
}

TableMarks marks_in(const std::string& state) {
  try {
    return state.empty() ? TableMarks{} : nlohmann::json::from_cbor(state).get<TableMarks>();
  } catch (const nlohmann::json::exception& cause) {
    throw InputError("the checkpoint's marks of analyses are damaged: {:.200}", cause.what());
  }
}

}  // namespace

Analysing::Table::Table(const TableKind& of, const Analysis& asked, Run& run, const Grouping& grouping)
    : kind(of),
      file(asked),
      quantity(quantity_named(file.quantity, run.record().problem)),
      heading(fmt::format("generation,{}{}\n", kind.columns, grouping.heading)),
      key(table_key(kind, quantity, run.outputs().analyses, run.record().problem)),
      log(run) {}

Analysing::Analysing(Run& run, int threads)
    : RunObserver(run, analysis_trigger(run.outputs().analyses)),
      request_(run.outputs().analyses),
      threads_(threads),
      grouping_(grouping_of(request_, run.record().problem)),
      sampler_(std::in_place, run.engine()) {
  for (const TableKind& kind : kTableKinds) {
    for (const Analysis& file : request_.*kind.files) tables_.emplace_back(kind, file, run, grouping_);
  }
}

void Analysing::resume(const io::CheckpointHeader& header) {
  if (!repeats()) return;
  TableMarks marks;
  run_.world().agree([&] { marks = marks_in(header.kept.analyses); });
  AnalysisRows rows = present_rows();
  for (Table& table : tables_) {
    const io::FileMark mark{marks[table.key].first, marks[table.key].second};
    if (!table.log.open(table.file.path, table.heading, &mark) && trigger_.has(run_.step()))
      table.log.add(rows_of(table, rows));
  }
}

void Analysing::begin(bool resumed) {
  if (resumed || !repeats()) return;
  for (Table& table : tables_) table.log.open(table.file.path, table.heading, nullptr);
}

void Analysing::take_parameters(std::span<const Index> /*replicas*/) {
  grouping_ = grouping_of(request_, run_.record().problem);
}

engine::Sampler& Analysing::sampler() { return sampler_ ? *sampler_ : sampler_.emplace(run_.engine()); }

AnalysisRows Analysing::present_rows() {
  run_.engine().put_back_held();
  return {request_, grouping_, sampler(), run_.record().generation, threads_};
}

std::string Analysing::rows_of(const Table& table, AnalysisRows& rows) {
  const Stopwatch analysing;
  std::string text;
  run_.engine().inspect([&] { text = (rows.*table.kind.rows)(table.quantity); });
  run_.record().stats_seconds += analysing.seconds();
  return text;
}

void Analysing::write_maps(bool as_frames) {
  for (const Analysis& map : request_.mean_maps) {
    const std::filesystem::path path = as_frames ? frame_path(map.path, run_.record().generation) : map.path;
    writes_frames_ &= run_.write([&] {
      write_mean_map(path, quantity_named(map.quantity, sampler().problem()), run_.outputs(), run_.engine(), sampler());
    });
  }
}

void Analysing::look(Index /*step*/) {
  AnalysisRows rows = present_rows();
  for (Table& table : tables_) table.log.add(rows_of(table, rows));
  if (writes_frames_) write_maps(true);
}

void Analysing::save(io::ObserverStates& states) {
  if (!repeats() || tables_.empty()) return;
  TableMarks marks;
  for (Table& table : tables_) {
    const io::FileMark mark = table.log.sync();
    marks[table.key] = {mark.bytes, mark.crc};
  }
  nlohmann::json::to_cbor(marks, states.analyses);
}

void Analysing::finish() {
  const bool has_ended = !run_.record().stopped_by;
  AnalysisRows rows = present_rows();
  for (Table& table : tables_) {
    const std::string last = has_ended && !trigger_.has(run_.step()) ? rows_of(table, rows) : "";
    if (repeats()) {
      table.log.add(last);
      table.log.finish();
    } else if (has_ended) {
      run_.write_on_root([&] { write_file(table.file.path, table.heading + last); });
    }
  }
  if (has_ended) write_maps(false);
}

}  // namespace halocell::simulation
