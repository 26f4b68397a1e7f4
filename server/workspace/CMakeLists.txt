warpsight_folder(DEPENDS ws_model ws_compile ws_gpu ws_names ws_profiles ws_results ws_rules
                 PRIVATE ws_protocol ws_worker dep_zstd Threads::Threads)
