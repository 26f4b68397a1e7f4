warpsight_folder(DEPENDS ws_model ws_names PRIVATE ws_gpu ws_lexer dep_clang dep_zlib dep_zstd
                 dep_sqlite Boost::json Threads::Threads)
