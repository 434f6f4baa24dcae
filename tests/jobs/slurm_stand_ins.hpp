// Stand-ins for Slurm's programs, which can be made to fail.
#pragma once

#include "jobs/slurm/quoting.hpp"
#include "tests/jobs/job_test.hpp"

namespace halocell::test {

inline const std::string kSoup = "--size 64x64 --soup 0.5 --steps 10";
inline const std::string kSubmit = "submit --machine cpu.json --nodes 1 --job-dir job --json ";
inline const std::string kSweep = "sweep --machine cpu.json --job-dir job --json ";
inline const std::string kScaling = "scaling --machine cpu.json --job-dir job --json ";

class Submit : public JobTest {
 protected:
  Submit() {
    std::filesystem::create_directory(path("bin"));
    prelude = "unset HALOCELL_SITE; export PATH=$PWD/bin:$PATH calls=$PWD/calls";
    stand_in("sbatch", "echo \"$(grep -c ^sbatch \"$calls\");cluster\"");
    stand_in("srun", R"(while [[ $1 == --* ]]; do shift; done; exec "$@")");
    stand_in("sinfo", "echo 'debug|10:00|1|1-infinite|9000'; echo 'gpu*|1-00:00:00|16|1-8|500000'");
    stand_in("lfs", "exit 1");
    for (const char* name : {"squeue", "scontrol", "scancel"}) stand_in(name, "");
  }

  /// Each call adds a line to the file `calls`.
  void stand_in(const std::string& name, const std::string& body) const {
    write("bin/" + name, fmt::format("#!/bin/bash\necho \"{} $*\" >>\"$calls\"\n{}\n", name, body));
    std::filesystem::permissions(path("bin/" + name), std::filesystem::perms::owner_all);
  }
  int calls(const std::string& words) const { return occurrences(read("calls"), words); }

  Outcome start_job(const std::string& script = "job/job.sbatch") const {
    return slurm(
        "cd / && SLURM_JOB_ID=7 SLURM_JOB_NAME=name SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=0 "
        "SLURM_CPUS_PER_TASK=1 bash " +
        jobs::shell_word(path(script).string()));
  }
  std::string script_for(const std::string& arguments) const { return run(arguments).json()["scripts"][0]["text"]; }
  void refused(const std::string& arguments, const std::string& words) const {
    expect_refusal(arguments, words, {.prelude = prelude});
  }
};

}  // namespace halocell::test
