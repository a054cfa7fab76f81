/* Uses the extension that its argument names, without asking CPUID, and prints the result. With `cpuid` it
 * prints the features that it is told of. */
#include <cpuid.h>
#include <x86intrin.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define USES(extension) __attribute__((noipa, target(extension)))

static uint8_t first[64], second[64], result[64];

USES("sha") static void sha(void)
{
    *(__m128i_u *)result = _mm_sha1msg1_epu32(*(__m128i_u *)first, *(__m128i_u *)second);
}

USES("vaes,avx2") static void vaes(void)
{
    *(__m256i_u *)result = _mm256_aesenclast_epi128(_mm256_setzero_si256(), *(__m256i_u *)second);
}

USES("vpclmulqdq,avx2") static void vpclmulqdq(void)
{
    *(__m256i_u *)result = _mm256_clmulepi64_epi128(*(__m256i_u *)first, *(__m256i_u *)second, 0);
}

USES("sse4a") static void sse4a(void)
{
    *(__m128i_u *)result = _mm_inserti_si64(*(__m128i_u *)first, *(__m128i_u *)second, 12, 20);
}

USES("gfni") static void gfni(void)
{
    *(__m128i_u *)result = _mm_gf2p8mul_epi8(*(__m128i_u *)first, *(__m128i_u *)second);
}

USES("avx512bw") static void avx512(void)
{
    __m512i values = _mm512_loadu_si512(first);
    _mm512_storeu_si512(result,
                        _mm512_mask_add_epi8(values, 0x5555555555555555, values, _mm512_loadu_si512(second)));
}

static void show_features(void)
{
    static const struct {
        unsigned leaf, word, bit;
        const char *name;
    } features[] = {{1, 2, 20, "sse4_2"},     {7, 1, 5, "avx2"},     {7, 1, 16, "avx512f"},
                    {7, 1, 29, "sha_ni"},     {7, 2, 8, "gfni"},     {7, 2, 9, "vaes"},
                    {7, 2, 10, "vpclmulqdq"}, {7, 1, 0, "fsgsbase"}, {7, 2, 3, "pku"},
                    {7, 3, 24, "amx_tile"}};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        unsigned words[4] = {0};
        __get_cpuid_count(features[i].leaf, 0, words, words + 1, words + 2, words + 3);
        if (words[features[i].word] >> features[i].bit & 1)
            puts(features[i].name);
    }
}

#define EXTENSION(name)                                                                                      \
    {                                                                                                        \
#name, name                                                                                          \
    }
static const struct {
    const char *name;
    void (*run)(void);
} extensions[] = {EXTENSION(sha),   EXTENSION(vaes), EXTENSION(vpclmulqdq),
                  EXTENSION(sse4a), EXTENSION(gfni), EXTENSION(avx512)};

int main(int count, char **arguments)
{
    if (strcmp(arguments[1], "cpuid") == 0) {
        show_features();
        return 0;
    }
    for (int i = 0; i < 64; i++) {
        first[i] = 7 * i + 1;
        second[i] = 13 * i + 5;
    }
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        for (int round = 0; round < 10 && strcmp(extensions[i].name, arguments[1]) == 0; round++)
            extensions[i].run();
    for (int i = 0; i < 64; i++)
        printf("%02x", result[i]);
    return 0;
}
