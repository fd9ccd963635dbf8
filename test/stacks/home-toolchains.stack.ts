import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeHome, programOnPath, USERS } from '../containment/home.ts';

describe.each(USERS)('for %s', (user) => {
  test("a Rust project's fix is proven with rustup in the home", () => {
    const home = makeHome(user);
    const toolchain = execFileSync('rustc', ['--print', 'sysroot']).toString().trim();
    home.copy(toolchain, `.rustup/toolchains/${basename(toolchain)}`, /\/(share|rustlib\/src|rustlib\/wasm[^/]*)$/);
    home.copy(programOnPath('rustup'), '.cargo/bin/rustup');
    for (const name of ['cargo', 'rustc', 'rustdoc']) symlinkSync('rustup', home.at(`.cargo/bin/${name}`));
    home.write({
      '.rustup/settings.toml': `version = "12"\ndefault_toolchain = "${basename(toolchain)}"\n`,
      '.cargo/credentials.toml': '[registry]\ntoken = "dummy-secret"\n',
    });

    const proof = home.prove({
      base: {
        '.gitignore': 'target\nCargo.lock\n',
        'Cargo.toml': '[package]\nname = "double"\nversion = "0.1.0"\nedition = "2021"\n',
        'src/lib.rs': 'pub fn double(n: i32) -> i32 { n + 2 }\n',
      },
      change: {
        'src/lib.rs': 'pub fn double(n: i32) -> i32 { n * 2 }\n',
        'tests/double.rs': `#[test] fn doubles() {
          assert!(env!("CARGO").starts_with(${JSON.stringify(home.at('.rustup'))}));
          assert!(!std::path::Path::new(${JSON.stringify(home.at('.cargo/credentials.toml'))}).exists());
          assert_eq!(double::double(3), 6);
        }\n`,
      },
      test: 'cargo test --offline --test double',
      path: ['.cargo/bin'],
    });
    expect(proof.verdict, JSON.stringify(proof)).toBe('proven');
  });

  test("a Java project's fix is proven with SDKMAN's JDK in the home", () => {
    const home = makeHome(user);
    const jdk = dirname(dirname(programOnPath('javac')));
    home.copy(jdk, '.sdkman/candidates/java/1', /\/(src\.zip|docs|legal|man|jmods|libatk-wrapper\.so)$/);
    symlinkSync('1', home.at('.sdkman/candidates/java/current'));

    const proof = home.prove({
      base: { '.gitignore': 'out\n', 'src/Twice.java': 'class Twice { static int of(int n) { return n + 2; } }\n' },
      change: {
        'src/Twice.java': 'class Twice { static int of(int n) { return n * 2; } }\n',
        'test/TwiceTest.java': `class TwiceTest {
          public static void main(String[] args) throws Exception {
            assert System.getProperty("java.home").startsWith(${JSON.stringify(home.at('.sdkman'))});
            new java.io.File(System.getProperty("user.home"), "settings").createNewFile();
            java.io.File.createTempFile("test", null);
            assert Twice.of(3) == 6 : "expected 6 but got " + Twice.of(3);
          }
        }\n`,
      },
      test: 'javac -d out src/*.java test/*.java && java -Xmx64g -ea -cp out TwiceTest',
      path: ['.sdkman/candidates/java/current/bin'],
      variables: { JAVA_HOME: home.at('.sdkman/candidates/java/current') },
    });
    expect(proof.verdict, JSON.stringify(proof)).toBe('proven');
  });
});
