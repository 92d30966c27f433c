import { expect, test } from "vitest";
import { decideShortage } from "./decide-shortage.ts";

/** What the owners hear of these readings, an hour apart. */
function told(rooms) {
  let known;
  return rooms.flatMap((room, hour) => {
    const news = decideShortage(known, room, new Date(hour * 3_600_000));
    known = news ?? known;
    return news ? `${news.isOpen ? "warning" : "room"} at ${hour}` : [];
  });
}

test("a disk that hovers at the limit, and then fills, is told of once", () => {
  const rooms = ["ample", "tight", "low", "tight", "low", "full", "tight", "ample", "ample"];
  expect(told(rooms)).toEqual(["warning at 2", "room at 7"]);
});

test("a disk that keeps filling gets three warnings a day", () => {
  const rooms = Array.from({ length: 26 }, (_, hour) => (hour % 2 ? "ample" : "full"));
  expect(told(rooms).filter((news) => news.startsWith("warning"))).toEqual(
    [0, 2, 4, 24].map((hour) => `warning at ${hour}`),
  );
});
