warpsight_folder(DEPENDS ws_model PRIVATE ws_gpu ws_lexer dep_support Boost::json Threads::Threads)
