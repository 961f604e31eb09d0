// Steps an RLE pattern on lifelib's tile engine, and prints the seconds and the population.
//     lifelib_tiles FILE GENERATIONS
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include "upattern.h"

int main(int, char **argv) {
    std::ostringstream body;
    std::ifstream file(argv[1]);
    for (std::string line; std::getline(file, line);)
        if (line[0] != '#' && line[0] != 'x') body << line;
#ifdef __AVX512F__
    apg::upattern<apg::VTile44, 28, 44> pattern;
#else
    apg::upattern<apg::VTile28, 28, 28> pattern;
#endif
    pattern.insertPattern(body.str());
    auto started = std::chrono::steady_clock::now();
    pattern.advance(0, 0, std::stoi(argv[2]));
    std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
    std::cout << elapsed.count() << " " << pattern.totalPopulation() << "\n";
}
