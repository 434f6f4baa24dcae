// What each command's help ends with.
#pragma once

#include <string_view>

namespace halocell::cli {

inline constexpr std::string_view kRunExamples = R"(  A random soup, with a picture:
    halocell run --size 4096x4096 --soup 0.5 --steps 1000 --output soup.png
  A pattern from Golly, on an unbounded plane:
    halocell run --input gun.rle --steps 500 --output later.rle
  Day & Night between dead edges, with its population every 10 generations:
    halocell run --rule B3678/S34678 --size 2000x1000 --boundary dead --soup 0.5 --seed 7 \
        --steps 5000 --stats population.csv --stats-every 10
  The Ising model's means at 11 temperatures and 8 seeds, side by side:
    halocell run --rule ising --size 64x64 --soup 1 --steps 20000 --burn-in 5000 --stats-every 10 \
        --replicas param.temperature=2.2..2.3:0.01 --replicas seed=1..8 --record ising.json
  A rule of your own, with a frame every 50 generations:
    halocell run --rule wave.hpp --size 512x512 --steps 1000 --frames wave.png --frames-every 50
  On four ranks, with the record as JSON:
    mpirun -n 4 halocell run --size 65536x65536 --soup 0.5 --steps 1000 --json
  A long run in pieces of two hours, with the same command for each:
    halocell run --size 65536x65536 --soup 0.5 --steps 100000000 \
        --checkpoint life.h5 --resume --wall-time 2h
)";

inline constexpr std::string_view kCalibrateExamples = R"(  This machine's GPU, or its CPUs if it has none:
    halocell calibrate --output machine.json
  A node and the network, on two nodes of four GPUs:
    srun --nodes 2 --ntasks-per-node 4 --gpus-per-node 4 halocell calibrate --output machine.json
  Add a closer figure for one rule to a profile, in a few seconds:
    halocell calibrate --machine machine.json --rule B3678/S34678 --output machine.json
)";

inline constexpr std::string_view kPredictExamples = R"(  One run, given just as to 'halocell run':
    halocell predict --machine machine.json --size 65536x65536 --steps 100000
  Strong scaling to 4,096 GPUs on a machine that you do not have yet, with charts:
    halocell predict --machine h100-infiniband --size 1000000x1000000 --steps 100000 \
        --nodes 1..512 --gpus-per-node 8 --report scaling.html
  Weak scaling of a measured node on an assumed network:
    halocell predict --machine machine.json --network infiniband-hdr --ports-per-node 4 \
        --size 200000x200000 --steps 10000 --nodes 1,4,16,64 --gpus-per-node 4 --scaling weak
  The fewest nodes that finish within two hours:
    halocell predict --machine h100-infiniband --size 2000000x2000000 --steps 1000000 --deadline 2h
)";

inline constexpr std::string_view kValidateExamples = R"(  Against a sweep of its own, here and now:
    halocell validate --machine machine.json --report model.html
  The same on 1, 2, 4 and 8 ranks:
    mpirun -n 8 halocell validate --machine machine.json
  Against saved records, failing if the median error is over 10%:
    halocell validate --machine machine.json --max-error 0.1 runs/*.json
)";

inline constexpr std::string_view kSubmitExamples = R"(  First measure the cluster, which leaves profile/machine.json:
    halocell submit --calibrate --nodes 2 --gpus-per-node 4 --job-dir profile
  A long run, which goes on in further jobs until it leaves big/record.json. The flags of 'halocell run' follow --:
    halocell submit --machine profile/machine.json --nodes 8 --gpus-per-node 4 --job-dir big -- \
        --size 1000000x1000000 --soup 0.5 --steps 50000000 --output big.png
  Only look at the script and its forecast:
    halocell submit --machine h100-infiniband --nodes 8 --job-dir big --dry-run -- --config run.conf
)";

inline constexpr std::string_view kScalingExamples =
    R"(  One grid on 1, 2, 4, 8 and 16 nodes, and then strong/report.html:
    halocell scaling --machine machine.json --nodes 1..16 --gpus-per-node 4 --job-dir strong -- \
        --size 262144x262144 --soup 0.5 --steps 100000
  A grid that grows with the nodes:
    halocell scaling --machine machine.json --nodes 1,4,16 --scaling weak --job-dir weak -- \
        --size 131072x131072 --soup 0.5 --steps 100000
)";

inline constexpr std::string_view kSweepExamples =
    R"(  3 sizes, 9 densities and 20 seeds, gathered into soups/results.csv:
    halocell sweep --machine machine.json --job-dir soups --vary size=1024x1024,2048x2048,4096x4096 \
        --vary soup=0.1..0.9:0.1 --vary seed=1..20 -- --steps 100000
  On this machine's GPUs or cores, with no profile. Where there is no sbatch, --local may be left out:
    halocell sweep --local --job-dir few --vary soup=0.1..0.9:0.1 -- --size 1024x1024 --steps 1000
  The same line again runs only the cases that have no record, so a list may grow. Semicolons part values
  that have commas:
    halocell sweep --machine machine.json --job-dir edges --vary 'boundary=torus;dead;torus,dead' \
        --vary rule=B3/S23,B36/S23 -- --size 4096x4096 --soup 0.5 --steps 100000
)";

inline constexpr std::string_view kStatusExamples = R"(  Two job folders:
    halocell status big strong
)";

inline constexpr std::string_view kGatherExamples = R"(  What a sweep has so far, without waiting for its own last job:
    halocell gather soups --csv so-far.csv
  A mean against the parameter that it varies, with a curve for each size:
    halocell gather spins --means-plot binder.svg --means-of binder
  Runs that no sweep made:
    halocell gather --record small.json --record large.json --csv both.csv
)";

inline constexpr std::string_view kCheckExamples = R"(  All the GPUs of this node, from one process:
    halocell check --devices all
  Two nodes of four GPUs:
    srun --nodes 2 --ntasks-per-node 4 --gpus-per-node 4 halocell check
  The same as a job:
    halocell submit --check --nodes 2 --gpus-per-node 4 --job-dir check
)";

inline constexpr std::string_view kRulesExamples = R"(  The names, and their parameters:
    halocell rules
  What a rule compiles to, and how fast it can be on this machine:
    halocell rules B2-a/S12 --machine machine.json
)";

inline constexpr std::string_view kTuneExamples =
    R"(  From then on, runs of this rule at about this size take the winner:
    halocell tune --rule B3678/S34678 --size 65536x65536
  For a job of many GPUs, tune one GPU's block, and add the winner to the profile that the job is sized with:
    halocell tune --rule ising --size 131072x16384
    halocell calibrate --machine machine.json --rule ising --output machine.json
)";

inline constexpr std::string_view kBenchExamples = R"(  The whole table, on a GPU if there is one:
    halocell bench
  Two rows with their default kernel configs, as JSON to compare with another build's:
    halocell bench life ising --untuned --json
)";

inline constexpr std::string_view kInfoExamples = R"(  What this machine has:
    halocell info
  What a compute node has:
    srun --gpus 1 halocell info
)";

inline constexpr std::string_view kVlasovExamples = R"(  A cluster that oscillates, and one that collapses:
    halocell vlasov --model king --y0 0.2 --kick -0.02 --particles 50000 --cells 256 --rmax 4 \
      --dt 0.02 --steps 2500 --plot stable.svg
    halocell vlasov --model king --y0 0.6 --kick -0.02 --particles 50000 --cells 512 --rmax 2 \
      --dt 0.0025 --steps 2500 --plot collapse.svg
  To tune it, forecast it and queue it:
    halocell tune vlasov --help
    halocell predict vlasov --help
    halocell submit --machine machine.json --nodes 2 --job-dir star -- vlasov --config star.conf
)";

inline constexpr std::string_view kPredictVlasovExamples = R"(  On the device that is here:
    halocell predict vlasov --particles 1e8 --cells 1024 --rmax 4 --dt 0.004 --steps 10000
  On 1, 2, 4 and 8 nodes of a cluster:
    halocell predict vlasov --config star.conf --machine h100-infiniband --nodes 1..8
)";

inline constexpr std::string_view kTuneVlasovExamples = R"(  From then on, runs on such a device take the winner:
    halocell tune vlasov
  Only time the default, for closer forecasts:
    halocell tune vlasov --seconds 0
)";

inline constexpr std::string_view kDivideExamples = R"(  An array of numbers, and lines of hexadecimal digits:
    halocell divide --input x.npy --divisor 1000000007 --quotient q.npy --remainder r.npy
    halocell divide --input x.hex --divisors d.hex --remainder r.hex
  To time a variant, tune and forecast:
    halocell divide --random 1e6 --bits 2048 --divisor 10 --variant jebelean --lanes 4
    halocell tune divide --help
    halocell predict divide --help
)";

inline constexpr std::string_view kPredictDivideExamples = R"(  On the device that is here:
    halocell predict divide --input x.npy
  One huge number on 1, 2, 4 and 8 nodes of a cluster:
    halocell predict divide --random 1 --bits 1e12 --machine h100-infiniband --nodes 1..8
)";

inline constexpr std::string_view kTuneDivideExamples = R"(  From then on, divisions on such a device take the winners:
    halocell tune divide
  Only for numbers like yours:
    halocell tune divide --bits 2048 --word 64
)";

inline constexpr std::string_view kElementsExamples = R"(  Poisson's equation on a mesh, and coefficients of your own:
    halocell elements --mesh part.msh --matrix K.mtx --load F.npy --nodes xyz.npy
    halocell elements --mesh part.msh --coefficients c.npy --matrix K.mtx --load F.npy
  To time a variant, tune and forecast:
    halocell elements --box 50 --shape prism --variant sqs --repeats 5
    halocell tune elements --help
    halocell predict elements --help
)";

inline constexpr std::string_view kPredictElementsExamples = R"(  On the device that is here:
    halocell predict elements --mesh part.msh --matrix K.mtx
  A large box on 1, 2 and 4 nodes of a cluster:
    halocell predict elements --box 250 --shape tet --equation varying --machine h100-infiniband --nodes 1..4
)";

inline constexpr std::string_view kTuneElementsExamples = R"(  From then on, runs on such a device take the winners:
    halocell tune elements
  Registers, spills and the model's choice for a GPU that is not here:
    halocell tune elements --shape prism --equation varying --machine a100-infiniband
)";

}  // namespace halocell::cli
