"""The keywords and their types, for editors and type checkers. `halocell COMMAND --help` says what each means."""

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Texts: TypeAlias = str | Iterable[str]
Counts: TypeAlias = int | str | Iterable[int]
Time: TypeAlias = float | str | datetime.timedelta
"""A number is seconds. A string is like "90m" or "2h"."""
Json: TypeAlias = PathLike | dict[str, Any]
"""A file, or what halocell returned."""
Analyses: TypeAlias = Paths | Mapping[str, PathLike]
Backend: TypeAlias = Literal["auto", "cuda", "cpu", "reference"]
Transport: TypeAlias = Literal["auto", "peer", "mpi", "nccl"]


class GeneralKeywords(TypedDict, total=False):
    config: PathLike
    quiet: bool
    progress: bool


class RanksKeywords(TypedDict, total=False):
    comm: Any
    stall_timeout: Time


class RuleKeywords(TypedDict, total=False):
    rule_dir: Paths
    parameters: Mapping[str, float]


class MachineKeywords(TypedDict, total=False):
    machine: Json
    network: str
    ports_per_node: float
    set: Mapping[str, float]


class _OfProcessors(TypedDict, total=False):
    backend: Backend
    threads: int
    devices: Literal["all"] | int | Iterable[int]
    slice_size: int


class DeviceKeywords(_OfProcessors, total=False):
    transport: Transport
    mpi_device_buffers: bool


class PictureKeywords(TypedDict, total=False):
    window: slice | Sequence[slice] | str
    picture_size: int
    show: str
    colour_range: Sequence[float]
    palette: Texts
    background: str
    colour_bar: bool
    enlarge: int
    show_replica: int


class MeansKeywords(TypedDict, total=False):
    means_table: PathLike
    means_plot: PathLike
    means_of: Texts
    means_against: str


class ProblemKeywords(RuleKeywords, total=False):
    shape: int | Sequence[int]
    boundary: str | Sequence[str]
    soup: float
    soup_box: int | Sequence[int] | str
    symmetry: str
    seed: int
    input: Any
    at: int | Sequence[int]
    steps: int
    replicas: int | Mapping[str, Any]
    layers: Mapping[str, Any]
    layer_every: Mapping[str, int]
    no_data: Mapping[str, float]
    tables: Mapping[str, Any]
    schedules: Paths | Mapping[str, PathLike | Mapping[int, float] | Iterable[Sequence[float]]]
    burn_in: int
    derive: Mapping[str, str]
    stop_when: Texts
    stop_on_extinction: bool
    stop_on_period: int


class CheckpointKeywords(TypedDict, total=False):
    checkpoint: PathLike
    checkpoint_every: Time
    last_checkpoint: bool
    resume: bool
    wall_time: Time
    end_time: float


class OutputKeywords(PictureKeywords, MeansKeywords, CheckpointKeywords, total=False):
    output: Paths
    frames: PathLike
    frames_every: int
    frame_rate: float
    record: PathLike
    stats: PathLike | bool
    stats_every: int
    stats_per_decade: int
    plot: PathLike
    mean_map: Analyses
    histogram: Analyses
    correlation: Analyses
    cluster_sizes: Analyses
    cluster_stats: Analyses
    bins: Sequence[float | str] | Mapping[str, Sequence[float | str]]
    max_distance: int
    cluster_neighbours: Literal["faces", "all"]
    cluster_zeros: bool
    analyse_every: int
    analyse_per_decade: int
    pool_seeds: bool


class LayoutKeywords(DeviceKeywords, MachineKeywords, total=False):
    split: int | Sequence[int]
    halo_depth: int
    overlap: bool
    skip: bool
    graphs: bool
    balance: bool
    kernel_shape: Sequence[int] | str


class _OfAnyRun(ProblemKeywords, OutputKeywords, LayoutKeywords, GeneralKeywords, total=False):
    pass


class RunKeywords(_OfAnyRun, RanksKeywords, total=False):
    slices: int


class _OfNodes(TypedDict, total=False):
    gpus_per_node: int
    ranks_per_node: int


class PredictKeywords(_OfAnyRun, RanksKeywords, _OfNodes, total=False):
    nodes: Counts
    ranks: Counts
    slices: Counts
    scaling: Literal["strong", "weak"]
    deadline: Time
    probe: bool
    measured: Json | Sequence[Json]
    report: PathLike
    csv: PathLike
    figures: PathLike


class _OfOneProcess(_OfAnyRun, total=False):
    slices: int
    stall_timeout: Time


class TuneKeywords(_OfOneProcess, total=False):
    seconds: Time


class CalibrateKeywords(RuleKeywords, RanksKeywords, GeneralKeywords, total=False):
    backend: Backend
    transport: Transport
    rule: Paths
    machine: Json
    storage: PathLike
    imports: Mapping[str, PathLike]
    runs: int
    save: PathLike
    ports_per_node: float


class ValidateKeywords(RuleKeywords, MachineKeywords, RanksKeywords, GeneralKeywords, total=False):
    record: Sequence[Json]
    max_error: float
    cases: int
    seed: int
    rule: Paths
    save: PathLike
    backend: Backend
    report: PathLike
    csv: PathLike


class _OfSite(_OfNodes, total=False):
    job_dir: PathLike
    dry_run: bool
    margin: float
    time: Time
    memory: str
    site: PathLike
    partition: str
    account: str
    qos: str
    module: Texts
    setup: Texts
    mpi: str
    directive: Texts
    max_time: Time
    max_array_tasks: int
    resume_by: Literal["requeue", "chain"]
    cpus_per_gpu: int
    stripes: int
    report_partition: str
    report_directive: Texts


class _OfAnyJob(_OfOneProcess, _OfSite, total=False):
    pass


class SubmitKeywords(_OfAnyJob, total=False):
    nodes: int
    probe: bool
    calibrate: bool
    check: bool


class ScalingKeywords(_OfAnyJob, total=False):
    nodes: Counts
    scaling: Literal["strong", "weak"]
    max_error: float


class SweepKeywords(_OfAnyJob, total=False):
    vary: Mapping[str, Any]
    nodes: int
    local: bool
    at_once: int
    tasks: int


class StatusKeywords(GeneralKeywords, total=False):
    checkpoint: PathLike


class GatherKeywords(MeansKeywords, GeneralKeywords, total=False):
    record: PathLike | Sequence[Json]
    csv: PathLike


class CheckKeywords(DeviceKeywords, RanksKeywords, GeneralKeywords, total=False):
    output: PathLike
    storage: PathLike
    slices: int


class BenchKeywords(GeneralKeywords, total=False):
    row: Texts
    untuned: bool
    techniques: bool
    shrink: int
    rule_dir: Paths
    backend: Backend
    threads: int
    devices: int


class RulesKeywords(RuleKeywords, GeneralKeywords, total=False):
    machine: Json


class _OfClusterKernels(DeviceKeywords, GeneralKeywords, total=False):
    variant: Literal["reference", "sorted", "atomics", "fused"]
    kernel_shape: Sequence[int] | str
    slices: int
    stall_timeout: Time


class _OfAnyCluster(_OfClusterKernels, CheckpointKeywords, MachineKeywords, total=False):
    model: Literal["king", "polytrope"]
    index: float
    y0: float
    particles: float
    kick: float
    input: Any
    cells: int
    rmax: float
    dt: float
    steps: int
    stop_lapse: float
    output: PathLike
    fields: PathLike
    stats: PathLike
    plot: PathLike
    record: PathLike


class VlasovKeywords(_OfAnyCluster, total=False):
    comm: Any


class PredictVlasovKeywords(_OfAnyCluster, _OfNodes, total=False):
    nodes: Counts


class TuneVlasovKeywords(_OfClusterKernels, total=False):
    seconds: Time


class SubmitVlasovKeywords(_OfAnyCluster, _OfSite, total=False):
    nodes: int


class _OfDivisionKernels(_OfProcessors, GeneralKeywords, total=False):
    bits: float
    word: Literal[32, 64]
    slices: int
    stall_timeout: Time


class _OfAnyDivision(_OfDivisionKernels, MachineKeywords, total=False):
    input: Any
    random: float
    seed: int
    divisor: int
    divisors: Any
    quotient: PathLike
    remainder: PathLike
    variant: Literal["auto", "serial", "takahashi", "jebelean"]
    lanes: int
    lane_words: int
    repeats: int


class DivideKeywords(_OfAnyDivision, total=False):
    comm: Any


class PredictDivideKeywords(_OfAnyDivision, _OfNodes, total=False):
    nodes: Counts


class TuneDivideKeywords(_OfDivisionKernels, total=False):
    seconds: Time
    trial_bytes: int


class _OfElementKernels(_OfProcessors, GeneralKeywords, total=False):
    shape: Literal["tet", "prism"]
    slices: int
    stall_timeout: Time


class _OfAnyElements(_OfElementKernels, MachineKeywords, total=False):
    mesh: PathLike
    box: int
    warp: float
    source: float
    coefficients: Any
    matrix: PathLike
    load: PathLike
    tags: PathLike
    local: PathLike
    variant: Literal["auto", "qss", "sqs", "ssq"]
    storage: Literal["auto", "element", "interleaved"]
    shared: str | Sequence[str]
    vector_bits: Literal[128, 256, 512]
    repeats: int


class ElementsKeywords(_OfAnyElements, total=False):
    nodes: PathLike
    comm: Any


class PredictElementsKeywords(_OfAnyElements, _OfNodes, total=False):
    nodes: Counts
    equation: Literal["poisson", "uniform", "varying"]


class TuneElementsKeywords(_OfElementKernels, total=False):
    equation: Literal["poisson", "uniform", "varying"]
    seconds: Time
    trial_elements: float
    machine: Json
    set: Mapping[str, float]
