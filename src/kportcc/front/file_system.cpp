// The files as clang sees them: through the record of inputs.
extern "C" {
#include "kportcc/base/inputs.h"
}

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <sys/stat.h>

using namespace llvm;

namespace {

using sys::fs::file_type;

std::error_code error_of(const input &in) {
    return in.answer.kind < 0 ? std::error_code(-in.answer.kind, std::generic_category()) : std::error_code();
}

StringRef content_of(const input &in) {
    return {in.content, in.answer.content_size};
}

const input &at_path(const Twine &path) {
    return *ask(ASK_PATH, path.str().c_str());
}

vfs::Status status_of(const input &in, const Twine &name) {
    const bool is_file = in.answer.kind == S_IFREG || in.answer.kind == S_IFIFO;
    const file_type type = is_file                     ? file_type::regular_file
                           : in.answer.kind == S_IFDIR ? file_type::directory_file
                                                       : file_type::character_file;
    return {name,
            {in.answer.device, in.answer.inode},
            sys::toTimePoint(in.answer.seconds),
            0,
            0,
            in.answer.content_size,
            type,
            sys::fs::all_read};
}

class RecordedFile : public vfs::File {
    const input &in;
    std::string name;

  public:
    RecordedFile(const input &read, const Twine &path) : in(read), name(path.str()) {}
    ErrorOr<vfs::Status> status() override {
        return status_of(in, name);
    }
    ErrorOr<std::string> getName() override {
        return std::string(in.real_path);
    }
    std::error_code close() override {
        return {};
    }

    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &title, int64_t, bool, bool) override {
        if (in.answer.kind == S_IFDIR)
            return std::make_error_code(std::errc::is_a_directory);
        return MemoryBuffer::getMemBuffer(content_of(in), title.str());
    }
};

class RecordedListing : public vfs::detail::DirIterImpl {
    std::string folder;
    StringRef names;

  public:
    RecordedListing(const Twine &path, StringRef all) : folder(path.str()), names(all) {}

    std::error_code increment() override {
        StringRef name;
        std::tie(name, names) = names.split('/');
        SmallString<256> path(folder);
        sys::path::append(path, name);
        CurrentEntry = name.empty() ? vfs::directory_entry()
                                    : vfs::directory_entry(path.str().str(), file_type::type_unknown);
        return {};
    }
};

class RecordedFileSystem : public vfs::FileSystem {
  public:
    ErrorOr<vfs::Status> status(const Twine &path) override {
        const input &in = at_path(path);
        if (error_of(in))
            return error_of(in);
        return status_of(in, path);
    }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        const input &in = at_path(path);
        if (error_of(in))
            return error_of(in);
        return std::make_unique<RecordedFile>(in, path);
    }

    std::error_code getRealPath(const Twine &path, SmallVectorImpl<char> &real) override {
        const input &in = at_path(path);
        real.assign(in.real_path, in.real_path + in.answer.real_path_size);
        return error_of(in);
    }

    vfs::directory_iterator dir_begin(const Twine &path, std::error_code &error) override {
        const input &in = *ask(ASK_LISTING, path.str().c_str());
        const auto listing = std::make_shared<RecordedListing>(path, content_of(in));
        error = error_of(in) ? error_of(in) : listing->increment();
        return {listing};
    }

    ErrorOr<std::string> getCurrentWorkingDirectory() const override {
        const input &in = *ask(ASK_WORKING_FOLDER, "");
        if (error_of(in))
            return error_of(in);
        return content_of(in).str();
    }

    // Only -working-directory would name another one.
    std::error_code setCurrentWorkingDirectory(const Twine &) override {
        return {};
    }
};

} // namespace

// libclang takes no file system from its caller. It gets one from these two, which stand in for LLVM's own.
IntrusiveRefCntPtr<vfs::FileSystem> vfs::getRealFileSystem() {
    return makeIntrusiveRefCnt<RecordedFileSystem>();
}

std::unique_ptr<vfs::FileSystem> vfs::createPhysicalFileSystem() {
    return std::make_unique<RecordedFileSystem>();
}
