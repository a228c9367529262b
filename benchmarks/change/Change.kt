fun main() {
    print("Price: ")
    val change: Int = 1000 - readln().trim().toInt()
    println("500 won: ${change / 500}")
    println("100 won: ${change % 500 / 100}")
}
