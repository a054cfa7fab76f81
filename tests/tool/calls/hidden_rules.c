/* Each function is passed its arguments by a rule that DWARF does not show. */
#define TRACED __attribute__((noinline))

volatile long sink;

struct padded {
    float number;
    int : 32;
};

struct __attribute__((packed)) straddling {
    unsigned long low : 60, high : 10;
};

struct flexible {
    int length;
    char bytes[];
};

struct with_nothing {
    float number;
    int nothing[0];
};

#pragma pack(push, 4)
struct tight {
    long double wide;
    int narrow;
};
#pragma pack(pop)

TRACED void v_padded(struct padded record, int whole, double real)
{
    sink = record.number + whole + real;
}

TRACED void v_straddling(struct straddling record, int whole)
{
    sink = record.low + whole;
}

TRACED void v_flexible(struct flexible record, int whole)
{
    sink = record.length + whole;
}

TRACED void v_with_nothing(struct with_nothing record, int whole, double real)
{
    sink = record.number + whole + real;
}

TRACED void v_tight(int a, int b, int c, int d, int e, int f, int g, struct tight record, int whole)
{
    sink = a + b + c + d + e + f + g + record.wide + whole;
}

TRACED __attribute__((ms_abi)) void v_windows(char letter, short whole)
{
    sink = letter + whole;
}

/* clang-format off */
TRACED void v_old_style(real, whole) float real; short whole;
{
    sink = real + whole;
}
/* clang-format on */

int main(void)
{
    v_padded((struct padded){1}, 11, 2.5);
    v_straddling((struct straddling){1, 2}, 11);
    v_flexible((struct flexible){1}, 11);
    v_with_nothing((struct with_nothing){1}, 11, 2.5);
    v_tight(1, 2, 3, 4, 5, 6, 7, (struct tight){8, 9}, 11);
    v_windows('a', 11);
    v_old_style(2.5, 11);
}
