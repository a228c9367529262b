// A right program with habits that trip graders: a debug line, dialect, and "press any key".
package baseball.app

private fun pause() {
    println("아무 키나 누르세요.")
    readlnOrNull()
}

fun main() {
    val records = mutableListOf<Int>()
    while (true) {
        val game = Game()
        println(game.secret)
        println("1. 게임 시작 2. 게임 기록 3. 게임 종료")
        when (readlnOrNull()) {
            "1" -> records.add(game.play())
            "2" -> records.forEachIndexed { index, attempts -> println("${index + 1}. 정답 횟수:$attempts") }
            "3" -> return
            else -> println("그런 메뉴는 없슈.")
        }
        pause()
    }
}
