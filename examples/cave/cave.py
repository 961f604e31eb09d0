"""A cave of 16384x4096 cells, made as you go. Dig for gold.

A and D walk, and W flies. Keys 1, 2 and 3 take the spade, the water wand and the bomb wand, and
the mouse uses them. F5 saves, and F9 loads.
"""

import json
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import pygame
import pymunk
from pygame import Rect, Vector2

import rulec

RULES = rulec.load(Path(__file__).with_name("cave.rules"))
SCREEN, SCALE, CHUNK = Vector2(320, 180), 4, 128
TOOLS = {pygame.K_1: "spade", pygame.K_2: "water wand", pygame.K_3: "bomb wand"}
WORLD_FILE, GAME_FILE = Path("cave.npz"), Path("cave.json")
GRAVITY = 200  # cells a second, gained in each second


def around(centre, width, height):
    return Rect(round(centre[0] - width / 2), round(centre[1] - height / 2), width, height)


def rumble(seconds, smoothness):
    """A sound of noise that dies away. The smoother it is, the deeper."""
    count = int(seconds * 22050)
    noise = np.convolve(np.random.uniform(-1, 1, count), np.ones(smoothness), "same")
    wave = noise / abs(noise).max() * np.linspace(1, 0, count) ** 3
    return pygame.mixer.Sound(buffer=(12000 * wave).astype(np.int16))


class Crate:
    """pymunk moves it. In the world it is cells, which push water aside and hold sand up."""

    SIDE, REACH = 12, 12  # the second is from its middle to the sides of the box round it

    def __init__(self, x, y, angle):
        self.space, self.body, self.ground = pymunk.Space(), pymunk.Body(), []
        shape = pymunk.Poly.create_box(self.body, (self.SIDE, self.SIDE))
        shape.mass, shape.friction = 1, 0.7
        self.space.add(self.body, shape)
        self.space.gravity, self.body.position, self.body.angle = (0, GRAVITY), (x, y), angle

    @property
    def box(self):
        return around(self.body.position, 2 * self.REACH, 2 * self.REACH)

    def cells_within(self, margin):
        """A mask of the cells of its box that it covers, if it is so much larger."""
        (x, y), (cos, sin) = self.body.position, self.body.rotation_vector
        down, across = np.mgrid[: self.box.h, : self.box.w] + 0.5
        across, down = across + self.box.x - x, down + self.box.y - y
        sides = abs(across * cos + down * sin), abs(down * cos - across * sin)
        return np.maximum(*sides) < self.SIDE / 2 + margin

    def update(self, world):
        box, body, view = self.box, self.body, world.view(self.box)
        self.space.remove(*self.ground)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + box.topleft
        cells = np.argwhere(view.mask("ground") & self.cells_within(4))[:, ::-1]
        self.ground = [pymunk.Poly(self.space.static_body, (corners + c).tolist()) for c in cells]
        for shape in self.ground:
            shape.friction = 1
        self.space.add(*self.ground)

        # It is half as dense as water, so it floats with half of its outline wet.
        outline = self.cells_within(3) & ~self.cells_within(1)
        wet = np.argwhere(outline & view.mask("liquid"))[:, ::-1]
        if share := len(wet) / outline.sum():
            middle = wet.mean(axis=0) + box.topleft + 0.5
            body.apply_force_at_world_point((0, -2 * share * GRAVITY), tuple(middle))
            body.velocity *= 1 - 0.1 * share
            body.angular_velocity *= 1 - 0.1 * share
        body.velocity *= min(1, 150 / (body.velocity.length or 1))  # or it could pass through rock

        world.paint(*body.position, self.REACH, "air", only="crate")
        self.space.step(1 / 60)
        with suppress(rulec.RulecError):  # a cave that is full of water may have no room for it
            world.place(np.where(self.cells_within(0), "crate", "air"), self.box, displace="fluid")

    def shake(self, x, y):
        away = self.body.position - (x, y)
        push = away.normalized() * max(150 - 3 * away.length, 0)
        self.body.apply_impulse_at_world_point(push, self.body.position + pymunk.Vec2d(0, 2))


class Game:
    def __init__(self, seed=None):
        self.world = RULES.world(seed=seed, init="unmade")
        self.bounds = Rect(0, 0, *self.world.size)
        self.player, self.fall = Vector2(self.bounds.move(-40, 0).center), 0.0
        self.crate = Crate(self.bounds.centerx + 20, self.bounds.centery - 20, 0.5)
        self.made, self.gold, self.tool, self.ready_at = set(), 0, "spade", 0
        self.pixels = bytearray(3 * int(SCREEN.x * SCREEN.y))

    @property
    def camera(self):
        return around(self.player, *SCREEN).clamp(self.bounds)

    def make_land(self, box):
        columns = range(box.left // CHUNK, (box.right - 1) // CHUNK + 1)
        rows = range(box.top // CHUNK, (box.bottom - 1) // CHUNK + 1)
        for column, row in set(product(columns, rows)) - self.made:
            self.world.generate("cave", (column * CHUNK, row * CHUNK, CHUNK, CHUNK))
            self.made.add((column, row))

    def is_blocked(self, place):
        body = around(place, 3, 7)
        return not self.bounds.contains(body) or self.world.view(body).mask("solid").any()

    def walk(self, across, flies):
        for step in (Vector2(across, -climb) for climb in range(3)):
            if not self.is_blocked(self.player + step):
                self.player += step
                break
        under = self.world.view(around(self.player, 3, 7))
        fastest = 0.3 if under.mask("liquid | powder").any() else 1
        self.fall = pygame.math.clamp(self.fall + (-0.1 if flies else 0.06), -1, fastest)
        if self.is_blocked(self.player + Vector2(0, self.fall)):
            self.fall = 0
        self.player.y += self.fall

    def use_tool(self, target):
        aim = (target - self.player or Vector2(1, 0)).normalize()
        tip, throw = self.player + 7 * aim, {"vx": 2.5 * aim.x, "vy": 2.5 * aim.y}
        if self.tool == "spade":
            self.world.paint_line(*self.player, *tip, 6, "air", only="stone | soil | sand")
            self.world.paint_line(*self.player, *tip, 6, "gold", only="ore")
        elif self.tool == "water wand":
            self.world.paint(*tip, 1, "water", only="air", values=throw)
        elif self.world.generation >= self.ready_at:
            self.world.paint(*tip, 0, "bomb", only="fluid", values=throw)
            self.ready_at = self.world.generation + 20

    def update(self, across=0, flies=False, target=None):
        """One frame. The result is the names of the sounds to play."""
        # Life goes on a little beyond the screen. Further away it waits for the player.
        alive = self.camera.inflate(128, 128).clip(self.bounds)
        self.make_land(alive.inflate(16, 16).clip(self.bounds))
        self.walk(across, flies)
        if target is not None:
            self.use_tool(target)
        if alive.contains(self.crate.box.inflate(8, 8)):
            self.crate.update(self.world)
        self.world.step(box=alive)

        pocket = self.world.view(around(self.player, 17, 17).clip(self.bounds))
        if found := pocket.counts()["gold"]:
            self.gold += found
            pocket.cells = np.where(pocket.mask("gold"), 0, pocket.cells)
        events = self.world.events()
        for event in events:
            if event.name == "blast":
                self.crate.shake(event.x, event.y)
        return {event.name for event in events} | ({"chime"} if found else set())

    def draw(self, screen, font):
        camera = self.camera
        self.world.view(camera).rgb(out=self.pixels)
        picture = pygame.image.frombuffer(self.pixels, camera.size, "RGB")
        body = around(self.player - camera.topleft, 3, 7)
        picture.fill("mediumorchid", body)
        picture.fill("bisque", (*body.topleft, 3, 2))
        screen.blit(pygame.transform.scale(picture, screen.get_size()))
        screen.blit(font.render(f"Gold: {self.gold}     {self.tool}", True, "white"), (12, 10))

    def save(self):
        self.world.save(WORLD_FILE)
        crate = [*self.crate.body.position, self.crate.body.angle]
        GAME_FILE.write_text(json.dumps([[*self.player], self.gold, crate, sorted(self.made)]))

    def load(self):
        player, self.gold, crate, made = json.loads(GAME_FILE.read_text())
        self.player, self.crate, self.made = Vector2(player), Crate(*crate), set(map(tuple, made))
        self.world, self.ready_at = RULES.world(init=WORLD_FILE), 0


def main():
    pygame.mixer.pre_init(22050, channels=1, allowedchanges=0)
    pygame.init()
    screen, font = pygame.display.set_mode(SCALE * SCREEN), pygame.Font(size=32)
    noises = {"blast": (0.9, 60), "splash": (0.2, 8), "hiss": (0.4, 1), "chime": (0.06, 3)}
    sounds = {name: rumble(*each) for name, each in noises.items() if pygame.mixer.get_init()}
    game, clock = Game(), pygame.Clock()
    while True:
        events = pygame.event.get()
        if any(event.type == pygame.QUIT for event in events):
            return
        for key in (event.key for event in events if event.type == pygame.KEYDOWN):
            game.tool = TOOLS.get(key, game.tool)
            if key == pygame.K_F5:
                game.save()
            if key == pygame.K_F9 and GAME_FILE.exists():
                game.load()
        keys, pointer = pygame.key.get_pressed(), Vector2(pygame.mouse.get_pos()) / SCALE
        target = pointer + game.camera.topleft if pygame.mouse.get_pressed()[0] else None
        heard = game.update(keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_w], target)
        for name in heard & sounds.keys():
            if sounds[name].get_num_channels() < 2:
                sounds[name].play()
        game.draw(screen, font)
        pygame.display.flip()
        clock.tick(60)


if __name__ == "__main__":
    main()
