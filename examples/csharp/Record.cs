// Records the same scene as the C example.
//
//     mcs -unsafe Record.cs AcRender.cs && mono Record.exe pyramids.bin && acrender gate pyramids.bin
using System;
using AcRender;
using static AcRender.Native;

static unsafe class Record
{
    static uint AddChequeredMaterial(IntPtr recording)
    {
        const int side = 8;
        byte[,] colors = { { 230, 220, 190, 255 }, { 170, 60, 40, 255 } };
        byte* texels = stackalloc byte[side * side * 4];
        for (int i = 0; i < side * side * 4; ++i) texels[i] = colors[(i / 4 + i / 4 / side) % 2, i % 4];

        using (Utf8 textureName = new Utf8("chequers"), materialName = new Utf8("tiles"))
        {
            Texture texture;
            acr_init_texture(&texture);
            texture.Name = textureName;
            texture.Width = texture.Height = side;
            texture.Texels = texels;
            texture.Size = side * side * 4;
            texture.Magnify = Nearest;

            Material material;
            acr_init_material(&material);
            material.Name = materialName;
            Check(acr_add_texture(recording, &texture, out material.Texture));
            Check(acr_add_material(recording, &material, out uint id));
            return id;
        }
    }

    static uint AddPyramid(IntPtr recording)
    {
        float[] positions = { -1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, -1, 0, 2, 0 };
        float[] uvs = { 0, 1, 1, 1, 1, 0, 0, 0, 0.5f, 0.5f };
        uint[] indices = { 0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4 };

        Part part;
        acr_init_part(&part);
        part.Material = AddChequeredMaterial(recording);
        using (var name = new Utf8("pyramid"))
        fixed (float* firstPosition = positions, firstUv = uvs)
        fixed (uint* firstIndex = indices)
        {
            Mesh mesh;
            acr_init_mesh(&mesh);
            mesh.Name = name;
            mesh.Positions = firstPosition;
            mesh.Uvs = firstUv;
            mesh.VertexCount = (uint)positions.Length / 3;
            mesh.Indices = firstIndex;
            mesh.IndexCount = (uint)indices.Length;
            Check(acr_add_mesh(recording, &mesh, out part.Mesh));
        }
        Check(acr_add_model(recording, "pyramid", &part, 1, out uint id));
        return id;
    }

    static void Commit(IntPtr recording, Frame frame, string name, string json)
    {
        using (Utf8 nativeName = new Utf8(name), nativeJson = new Utf8(json))
        {
            frame.Name = nativeName;
            frame.Json = nativeJson;
            Check(acr_commit(recording, &frame));
        }
    }

    static void Main(string[] arguments)
    {
        Check(acr_open(arguments.Length > 0 ? arguments[0] : "pyramids.bin", AbiVersion, out IntPtr recording));
        uint pyramid = AddPyramid(recording);
        Check(acr_add_json(recording, @"{
            ""models"": {""ground"": {""shape"": ""plane"", ""size"": 40, ""material"": {""color"": ""#5d7a4a""}}},
            ""skies"": {""clear"": {}}
        }", null));

        const int pyramidCount = 4;
        Instance* instances = stackalloc Instance[pyramidCount];
        for (int i = 0; i < pyramidCount; ++i)
        {
            Instance* instance = instances + i;
            acr_init_instance(instance);
            instance->Model = pyramid;
            instance->Transform[9] = i % 2 == 0 ? -2 : 2;
            instance->Transform[11] = i < 2 ? -2 : 2;
        }
        Light lamp;
        acr_init_light(&lamp);
        lamp.Position[1] = 1;

        Camera camera;
        acr_init_camera(&camera);
        camera.Position[0] = 3;
        camera.Position[1] = 4;
        camera.Position[2] = 9;

        Frame frame;
        acr_init_frame(&frame);
        frame.Width = 640;
        frame.Height = 360;
        frame.Camera = &camera;
        frame.Instances = instances;
        frame.InstanceCount = pyramidCount;
        Commit(recording, frame, "morning",
            @"{""sky"": ""clear"", ""hour"": 9, ""instances"": [{""model"": ""ground""}]}");

        frame.Lights = &lamp;
        frame.LightCount = 1;
        Commit(recording, frame, "lamplit",
            @"{""instances"": [{""model"": ""ground""}], ""lighting"": {""sunlight"": [0, 0, 0]}}");

        Check(acr_close(recording));
    }
}
