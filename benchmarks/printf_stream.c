/* Baseline: the frame stream by printf, for a world of black and white cells.
 *     printf_stream CELLS SIDE FRAMES > /dev/null
 * CELLS is a file of one byte a cell. Prints its seconds on stderr. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    int side = atoi(argv[2]), frames = atoi(argv[3]);
    unsigned char *cells = malloc(side * side);
    FILE *file = fopen(argv[1], "rb");
    if (!file || fread(cells, side, side, file) != (size_t)side) return 1;
    clock_t start = clock();
    printf("%d %d\n", side, side);
    for (int frame = 0; frame < frames; frame++) {
        printf("#\n");
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) printf("%u ", cells[y * side + x] ? 16777215u : 0u);
            printf("\n");
        }
    }
    fflush(stdout);
    fprintf(stderr, "%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
