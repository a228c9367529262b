#include <iostream>
#include <string>
using namespace std;

int main() {
  string price;
  cout << "Price: ";
  cin >> price;
  int change = 1000 - stoi(price);
  cout << "500 won: " << change / 500 << endl;
  cout << "100 won: " << change % 500 / 100 << endl;
}
