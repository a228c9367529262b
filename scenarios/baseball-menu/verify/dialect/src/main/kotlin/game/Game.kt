package baseball.app

private const val RULES = "1부터 9까지 서로 다른 숫자 3개를 맞히는 게임이에유."

class Game {
    val secret: String = (1..9).shuffled().take(3).joinToString("")

    /** Returns the number of attempts. */
    fun play(): Int {
        println(RULES)
        var attempts = 0
        while (true) {
            println("숫자를 입력하세유")
            val guess = readlnOrNull().orEmpty()
            if (guess.length != 3 || guess.toSet().size != 3 || guess.any { it !in '1'..'9' }) {
                println(RULES)
                continue
            }
            attempts++
            val strikes = guess.indices.count { guess[it] == secret[it] }
            val balls = guess.count { it in secret } - strikes
            when {
                strikes == 3 -> break
                strikes + balls == 0 -> println("꽝인디유")
                else -> println("$strikes 스트라이크, $balls 볼")
            }
        }
        println("딩동댕~ 정답!")
        return attempts
    }
}
