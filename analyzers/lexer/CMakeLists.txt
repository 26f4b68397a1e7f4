warpsight_folder(PRIVATE dep_clang)

# Under AddressSanitizer, LLVM's inline allocators lay memory out differently from its libraries.
if(WARPSIGHT_SANITIZE)
  target_compile_options(ws_lexer PRIVATE -fno-sanitize=address)
endif()
