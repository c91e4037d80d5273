// How the sandbox gets the toolkit's headers: it sends a path, and is sent a descriptor or nothing.
#pragma once

#include <filesystem>

namespace gpugraph::cuda {

// The sandbox's side. Returns a descriptor for reading, or -1. A signal handler may call it.
int AskForHeader(int socket, const char* path);

// Answers one request, with nothing unless its path is within `headers`. False once the sandbox
// has closed its end.
bool AnswerForHeader(int socket, const std::filesystem::path& headers);

}  // namespace gpugraph::cuda
