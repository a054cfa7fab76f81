// A toy session store with two faults that only the heap shows. Find them with:
//
//     g++ -O2 -g examples/sessions.cc -o sessions
//     ctrace --collect-heap=yes ./sessions
//     ctrace_annotate
#include <cstdio>
#include <map>
#include <string>
#include <vector>

struct Session {
    std::string user;
    std::vector<int> pages;
};

class Store
{
  public:
    ~Store()
    {
        for (auto &entry : sessions)
            delete entry.second;
    }

    void log_in(int id)
    {
        sessions[id] = new Session{"user " + std::to_string(id), {}};
    }

    void visit(int id, int page)
    {
        sessions.at(id)->pages.push_back(page);
    }

    bool has_seen(int id, int page) const
    {
        auto pages = sessions.at(id)->pages; // copies the history, where a reference would do
        for (int seen : pages)
            if (seen == page)
                return true;
        return false;
    }

    void log_out(int id)
    {
        sessions.erase(id); // forgets to delete the session
    }

  private:
    std::map<int, Session *> sessions;
};

int main()
{
    enum { USERS = 5000, VISITS = 40, ONLINE = 100 };
    Store store;
    int repeats = 0;
    for (int id = 0; id < USERS; id++) {
        store.log_in(id);
        for (int visit = 0; visit < VISITS; visit++) {
            int page = (id + visit * visit) % 61;
            if (store.has_seen(id, page))
                repeats++;
            else
                store.visit(id, page);
        }
        if (id >= ONLINE)
            store.log_out(id - ONLINE);
    }
    std::printf("%d repeated visits\n", repeats);
}
