// MP4, by feeding the frames to ffmpeg.
#include <fstream>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "io/images/film.hpp"

namespace halocell::io {
namespace {

std::string run_ffmpeg(const std::filesystem::path& film, std::vector<std::string> arguments,
                       const std::function<void(const InputSink&)>& feed = {}) {
  const std::optional<std::filesystem::path> program = find_program("ffmpeg");
  if (!program) {
    throw InputError(
        "{} needs the program ffmpeg, which is not on the PATH: install the package ffmpeg, or write a .gif",
        film.string());
  }
  arguments.insert(arguments.begin(), {"-nostdin", "-loglevel", "error"});
  const ProgramResult result = run_program(*program, std::move(arguments), {}, feed);
  if (result.succeeded) return result.out;
  throw InputError("cannot write {}: {} failed: {}", film.string(), program->string(),
                   trimmed(result.err.substr(0, 500)));
}

/// Not every build has H.264. The count of threads is fixed, since it changes the bytes.
std::string_view mp4_encoding(const std::filesystem::path& film) {
  const std::string encoders = run_ffmpeg(film, {"-encoders"});
  if (encoders.find(" libx264 ") != std::string::npos) return "-c:v libx264 -preset veryfast -crf 16 -threads 4";
  if (encoders.find(" mpeg4 ") != std::string::npos) return "-c:v mpeg4 -q:v 2 -threads 1";
  throw InputError("{} needs an ffmpeg with the encoder libx264 or mpeg4, and this one has neither", film.string());
}

}  // namespace

// ffmpeg gives a meaning to colons and dashes, and writes in place. So it never sees the film's own name.
void write_mp4(const std::filesystem::path& path, const Film& film) {
  const TemporaryFolder folder;
  const std::filesystem::path encoded = std::filesystem::absolute(folder / "film.mp4");
  std::vector<std::string> arguments = split(
      fmt::format("-f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {} -i pipe:0 "
                  "-vf pad={}:{},scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -color_range tv {} "
                  "-movflags +faststart",
                  film.width, film.height, film.frame_rate, round_up(film.width, 2), round_up(film.height, 2),
                  mp4_encoding(path)),
      " ");
  arguments.push_back("file:" + encoded.string());
  run_ffmpeg(path, arguments, [&](const InputSink& send) {
    Picture rgb = Picture::filled(film.width, film.height, {});
    film.play([&](const Picture& frame) {
      rgb.paste(frame, 0, 0);
      send({reinterpret_cast<const char*>(rgb.bytes.data()), rgb.bytes.size()});
    });
  });

  AtomicFile file(path);
  std::ifstream source(encoded, std::ios::binary);
  std::string piece(std::size_t{1} << 20, '\0');
  while (source.read(piece.data(), std::ssize(piece)).gcount() > 0)
    file.write({piece.data(), static_cast<std::size_t>(source.gcount())});
  if (!source.eof()) throw InputError("cannot write {}: what ffmpeg made of it cannot be read", path.string());
  file.commit();
}

void check_mp4(const std::filesystem::path& path, double /*frame_rate*/) { mp4_encoding(path); }

}  // namespace halocell::io
