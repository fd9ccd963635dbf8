/**
 * Recognises labels that ask for the expected behaviour. Templates phrase them in endless ways, but with few distinct
 * words. So a label matches if it has a word of expectation, and no word outside this vocabulary. "Expected release
 * date" has two.
 */
import { removeAccents } from './normalise.js';

/** Words are separated by spaces, and `*` matches any ending. Scripts without spaces are in each entry's last line. */
const WORDS = {
  /** Words that mark an expectation by themselves. */
  expects: `expect expects expected expecting expectation* desired anticipated intended
    esperad* esperab* esperav* desead* desejad* attendu* attendiez attendais souhaité* attes* aspett* desiderat*
    erwart* gewünscht* verwacht* gewenst* förvänt* forvent* oczekiw* očekáv* beklenen diharapkan mong צפוי* הצפוי*
    ожида* желаем* очікува* бажан*
    期望 预期 預期 期待 想定 望ましい あるべき 应有 應有 예상 기대 คาดหวัง`,
  /** These count only beside an outcome: "I want" opens a user story, and "should" heads a list of priorities. */
  wishes: `should ought supposed want wanted like wish think thought target ideal correct
    deberia deveria gustaria gostaria correct* devrait aurait souhaitez aimeriez voudriez sollte sollen soll dovrebbe
    должн* хотел* правильн*
    应该 應該 应当 希望 想要 正确 正確 正常 本来 べき 正しい 원하 정상 올바른`,
  outcome: `behavior* behaviour* result* outcome* output* solution feature functionality state ui happen happens occur work behave
    comportamiento comportamento comportement* soluci* solução funcionalidad* pasar pasara pase ocurr* suced* acontec*
    passer produire risultat* succed* accad* verhalten ergebnis* lösung passieren geschehen gedrag beteende
    zachowanie rezultat chování výsledek davranış sonuç çıktı perilaku hasil hành vi kết quả muốn đợi התנהגות תוצאה
    поведени* результат* решение произойти происходить быть работать поведінка
    行为 行為 结果 結果 效果 表现 表現 输出 輸出 功能 解决方案 发生 發生 工作 動作 挙動 振る舞い 動き 出力 仕様 なる 동작 결과 행동 พฤติกรรม ผลลัพธ์`,
  /** Words with which a template asks for an answer. */
  asks: `what how describe description explain tell provide summary idea please
    que qu cuál cómo descri* explica* explique* qual como descreva quel quelle quoi comment décri* cosa
    wie welche* beschreib* czego jakie apa
    что как какое какой опишите описание укажите
    什么 什麼 怎样 怎樣 如何 描述 说明 說明 请 請 どう どのよう 何 記述 記載 記入 説明 書いて ください 무엇 어떤 설명 작성 적어 주세요`,
  filler: `a an the of about to is was are were be been s d did do does would have had you your i my we our us it that and
    instead see get end new here console program system brief briefly short clear concise detailed
    el la lo los un una de del es era te se tu ver y clara concisa breve o os do da uma você e
    le les l ce c qui est était il vous à du et claire une di ti ci chiara
    das der die den ist war wurde wird hätte hast haben du sie dein ihr eine klare kurze und
    вы было бы увидеть получить системы программы приложения и краткое четкое
    的 地 是 了 你 您 我 会 會 看到 得到 实现 實現 情况 情況 下 事情 一下 形式 する される した して いた いる されて について の は を が か です ます な こと
    되는 한 하는 했던 된 는 을 를 은 이 해 인가요 입니까 ที่ yang`,
};

type Kind = keyof typeof WORDS;

const KIND_OF = new Map(
  Object.entries(WORDS).flatMap(([kind, list]) =>
    removeAccents(list)
      .split(/\s+/)
      .map((word) => [word, kind as Kind] as const),
  ),
);
const STEMS = [...KIND_OF.keys()].filter((word) => word.endsWith('*'));
const UNSPACED = '\u0e00-\u0e7f\u3040-\ud7af';
/** Matches one word. In scripts without spaces, that is the longest known word, or else one character. */
const WORD = new RegExp(
  [
    ...[...KIND_OF.keys()].filter((word) => new RegExp(`[${UNSPACED}]`).test(word)).sort((a, b) => b.length - a.length),
    `[^ ${UNSPACED}]+|\\S`,
  ].join('|'),
  'g',
);

/** The kinds of word in normalised text. Undefined if it has a word outside the vocabulary. */
function kindsIn(words: string): Set<Kind> | undefined {
  const kinds = new Set<Kind>();
  for (const [word] of words.matchAll(WORD)) {
    const kind = KIND_OF.get(word) ?? KIND_OF.get(STEMS.find((stem) => word.startsWith(stem.slice(0, -1))) ?? '');
    if (!kind) return undefined;
    kinds.add(kind);
  }
  return kinds;
}

/** The openings of yes-or-no questions and of statements, which are not labels. */
const NO_LABEL = /^(?:it should|is|are|did|do|does|should (?:i|we|it)|would|es|est ce|ist) /;

/** Matches words that name the expected behaviour without saying what it is, as a label does. */
export function namesExpectation(words: string): { asks: boolean; expects: boolean } | undefined {
  const kinds = NO_LABEL.test(words) ? undefined : kindsIn(words);
  const isExpectation = kinds?.has('expects') || (kinds?.has('wishes') && kinds.has('outcome'));
  return kinds && isExpectation ? { asks: kinds.has('asks'), expects: kinds.has('expects') } : undefined;
}
