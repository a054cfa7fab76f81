// A Qt benchmark: with -callgrind, QTest starts Valgrind itself and reads the dumps.
#include <QtTest>
class Bench : public QObject
{
    Q_OBJECT
  private slots:
    void spin()
    {
        QBENCHMARK
        {
            for (volatile int i = 0; i < 100000; i = i + 1) {
            }
        }
    }
};
QTEST_GUILESS_MAIN(Bench)
#include "bench.moc"
