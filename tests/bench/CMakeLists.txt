add_executable(evaluator_speed evaluator_speed.cpp)
target_link_libraries(evaluator_speed PRIVATE ws_frontend ws_warp)

add_executable(calibrate calibrate.cpp)
target_link_libraries(calibrate PRIVATE ws_frontend ws_rules ws_worker ws_workspace)
