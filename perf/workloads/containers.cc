#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>
int main()
{
    std::map<std::string, int> ordered;
    std::unordered_map<int, std::vector<std::string>> groups;
    std::vector<std::string> words;
    for (int i = 0; i < 300000; i++)
        words.push_back("some-long-key-" + std::to_string(i * 7919L % 50021));
    for (auto &w : words)
        groups[++ordered[w] % 97].push_back(w);
    std::sort(words.begin(), words.end());
    std::printf("%zu %zu\n", ordered.size(), groups.size());
}
