// Loads a file and saves it again, for peers.py: resave IN OUT [deflate]
#include <sinter/io.hpp>

int main(int argc, char** argv) {
  using namespace sinter;
  if (argc < 3) return 2;
  const std::string in = argv[1], out = argv[2];
  if (in.ends_with(".npy"))
    save_npy(out, load_npy(in));
  else if (in.ends_with(".npz"))
    save_npz(out, load_npz(in), argc > 3 ? Compression::Deflated : Compression::Stored);
  else
    save_safetensors(out, load_safetensors(in, Loading::Map), load_safetensors_metadata(in));
}
