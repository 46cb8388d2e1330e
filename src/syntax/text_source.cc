#include "syntax/text_source.h"

#include <iconv.h>
#include <zlib.h>

#include <cerrno>

#include "syntax/limits.h"

namespace stowage {
namespace {

// Converts a stream piece by piece, and hands the result out in the sizes asked for.
class ConvertedSource : public ByteSource {
 public:
  explicit ConvertedSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  Result<size_t> Read(std::span<char> buffer) final {
    size_t filled = 0;
    while (filled < buffer.size()) {
      if (ready_.empty()) STOWAGE_TRY(ConvertMore());
      if (ready_.empty()) break;
      const size_t size = ready_.copy(buffer.data() + filled, buffer.size() - filled);
      ready_.remove_prefix(size);
      filled += size;
    }
    return filled;
  }

 protected:
  // Takes what it can from the front of `input`, and returns how much of `output` it wrote.
  virtual Result<size_t> Convert(std::span<char>& input, std::span<char> output) = 0;
  virtual bool InMidStream() const { return false; }

 private:
  static constexpr size_t kPieceBytes = size_t{64} * 1024;

  Result<> ConvertMore() {
    while (true) {
      const size_t before = unconverted_.size();
      STOWAGE_ASSIGN(const size_t written, Convert(unconverted_, output_));
      ready_ = std::string_view(output_).substr(0, written);
      if (written > 0) return {};
      if (unconverted_.size() < before) continue;
      STOWAGE_ASSIGN(const std::string more, ReadUpTo(*source_, kPieceBytes));
      if (more.empty() && (InMidStream() || !unconverted_.empty())) return Fail("is cut off; get the file again");
      if (more.empty()) return {};
      input_ = std::string(unconverted_.begin(), unconverted_.end()) + more;
      unconverted_ = input_;
    }
  }

  std::unique_ptr<ByteSource> source_;
  std::string input_;
  std::span<char> unconverted_;
  std::string output_ = std::string(kPieceBytes, '\0');
  std::string_view ready_;
};

class GzipSource final : public ConvertedSource {
 public:
  explicit GzipSource(std::unique_ptr<ByteSource> source) : ConvertedSource(std::move(source)) {
    constexpr int kGzipWindow = MAX_WBITS + 16;
    inflateInit2(&stream_, kGzipWindow);
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  Result<size_t> Convert(std::span<char>& input, std::span<char> output) override {
    if (input.empty() && !in_member_) return 0;
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return Fail("is damaged gzip data ({}); get the file again", stream_.msg ? stream_.msg : zError(status));
    }
    const size_t written = output.size() - stream_.avail_out;
    compressed_ += input.size() - stream_.avail_in;
    inflated_ += written;
    input = input.last(stream_.avail_in);
    in_member_ = status != Z_STREAM_END;
    if (!in_member_) inflateReset(&stream_);  // Joined gzip files are one file.
    if (inflated_ > limits::kInflatedBytes + limits::kInflationRatio * compressed_) {
      return Fail("unpacks to over {} times its size, which is the limit; unpack it first", limits::kInflationRatio);
    }
    return written;
  }
  bool InMidStream() const override { return in_member_; }

  z_stream stream_{};
  bool in_member_ = false;
  size_t compressed_ = 0;
  size_t inflated_ = 0;
};

class Utf16Source final : public ConvertedSource {
 public:
  explicit Utf16Source(std::unique_ptr<ByteSource> source)
      : ConvertedSource(std::move(source)), converter_(iconv_open("UTF-8", "UTF-16")) {}
  ~Utf16Source() override { iconv_close(converter_); }

 private:
  Result<size_t> Convert(std::span<char>& input, std::span<char> output) override {
    if (input.empty()) return 0;
    char* from = input.data();
    char* to = output.data();
    size_t from_left = input.size();
    size_t to_left = output.size();
    const bool stopped = iconv(converter_, &from, &from_left, &to, &to_left) == static_cast<size_t>(-1);
    if (stopped && errno != E2BIG && errno != EINVAL) return Fail("is not valid UTF-16; save it as UTF-8");
    input = input.last(from_left);
    return output.size() - to_left;
  }

  iconv_t converter_;
};

// Puts a `Converter` on top of `source` if that starts with one of `marks`.
template <class Converter>
Result<> UnwrapIfMarked(std::unique_ptr<ByteSource>& source, std::initializer_list<std::string_view> marks) {
  STOWAGE_ASSIGN(const std::string head, ReadUpTo(*source, 2));
  source = Prepend(head, std::move(source));
  for (const std::string_view mark : marks) {
    if (head == mark) source = std::make_unique<Converter>(std::move(source));
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<ByteSource>> OpenText(std::unique_ptr<ByteSource> bytes) {
  STOWAGE_TRY(UnwrapIfMarked<GzipSource>(bytes, {"\x1f\x8b"}));
  STOWAGE_TRY(UnwrapIfMarked<Utf16Source>(bytes, {"\xff\xfe", "\xfe\xff"}));
  return bytes;
}

}  // namespace stowage
