warpsight_folder(DEPENDS ws_model ws_gpu ws_timing)
warpsight_embed(ws_rules rule_pages ${PROJECT_SOURCE_DIR}/docs/rules *.md)
