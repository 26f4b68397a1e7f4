// A stub for OpenMP's calls. Each compiler has its own copy of this header, and we have none.
#pragma once

extern "C" {
int omp_get_max_threads(), omp_get_num_procs(), omp_get_num_threads(), omp_get_thread_num();
void omp_set_dynamic(int), omp_set_num_threads(int);
double omp_get_wtime();
}
