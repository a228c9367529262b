// Stands in for <random> where an assignment lists draws. Engines and distributions are compiled
// into the program, so pins.c cannot stand before them.
#ifndef HOMEPLATE_RANDOM
#define HOMEPLATE_RANDOM
#include_next <random>
#include <algorithm>

extern "C" int homeplate_draw(double *place, long *whole) __attribute__((weak));
extern "C" void homeplate_shuffle() __attribute__((weak));

namespace std {
struct pinned_draw {
    double place = 0;
    long whole = 0;
    bool is_listed = homeplate_draw && homeplate_draw(&place, &whole);
};

template <class Engine> struct pinned_engine : Engine {
    using Engine::Engine;
    typename Engine::result_type operator()() {
        pinned_draw draw;
        return draw.is_listed ? typename Engine::result_type(draw.whole) : Engine::operator()();
    }
};

template <class Place, class Engine> void shuffle(Place first, Place last, pinned_engine<Engine> &engine) {
    if (homeplate_shuffle) homeplate_shuffle();
    shuffle(first, last, static_cast<Engine &>(engine));
}
template <class Place, class Engine> void shuffle(Place first, Place last, pinned_engine<Engine> &&engine) {
    shuffle(first, last, engine);
}

template <class Usual, int ends_within> struct pinned_range : Usual {
    using Usual::Usual;
    template <class Engine> typename Usual::result_type operator()(Engine &engine) {
        return (*this)(engine, this->param());
    }
    template <class Engine>
    typename Usual::result_type operator()(Engine &engine, const typename Usual::param_type &range) {
        pinned_draw draw;
        if (!draw.is_listed) return Usual::operator()(engine, range);
        return range.a() + typename Usual::result_type(draw.place * (double(range.b()) - double(range.a()) + ends_within));
    }
};

template <class Number = int> struct pinned_int : pinned_range<uniform_int_distribution<Number>, 1> {
    using pinned_range<uniform_int_distribution<Number>, 1>::pinned_range;
};
template <class Number = double> struct pinned_real : pinned_range<uniform_real_distribution<Number>, 0> {
    using pinned_range<uniform_real_distribution<Number>, 0>::pinned_range;
};
template <class Number> pinned_int(Number, Number) -> pinned_int<Number>;
template <class Number> pinned_real(Number, Number) -> pinned_real<Number>;

using pinned_mt19937 = pinned_engine<mt19937>;
using pinned_mt19937_64 = pinned_engine<mt19937_64>;
using pinned_minstd_rand = pinned_engine<minstd_rand>;
using pinned_default_random_engine = pinned_engine<default_random_engine>;
} // namespace std

#define uniform_int_distribution pinned_int
#define uniform_real_distribution pinned_real
#define mt19937 pinned_mt19937
#define mt19937_64 pinned_mt19937_64
#define minstd_rand pinned_minstd_rand
#define default_random_engine pinned_default_random_engine
#endif
