warpsight_folder(DEPENDS ws_model PRIVATE ws_frontend ws_names ws_python ws_results ws_rules ws_warp dep_support Threads::Threads)
target_link_options(ws_worker INTERFACE LINKER:--build-id)  # part of every cache key
